"""The operation behind `fleetmem import`."""

from typing import Annotated, Literal

from pydantic import Field, SkipValidation

from fleetmem_contracts.events.memories import MAX_RECURRENCES
from fleetmem_contracts.fields import (
    Content,
    Kind,
    Limited,
    Metadata,
    Name,
    Screening,
    SpaceName,
    Time,
    Token,
    Trust,
    Unquoted,
)
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.links import LinkMemories
from fleetmem_contracts.operations.writing import Refused, Remember

PROVENANCE = "fleetmem_import"
"""The key of the metadata that says where a memory came from."""


class FormerWording(Arguments):
    content: Content
    kind: Kind = "note"
    about: Name | None = None
    tag: Name | None = Field(None, description="Without this tag, that memory came from another file.")


class ImportedMemory(Remember):
    provenance: Metadata = Field(
        default={}, description=f"Stored as metadata.{PROVENANCE}. It has a limit of its own."
    )
    former_id: Token | None = Field(
        None, description="Its id when it was exported. If the space holds that id, nothing is added."
    )
    recurred_at: Annotated[list[Time], Field(max_length=MAX_RECURRENCES)] = Field(
        default=[], description="Other times at which the same occurred."
    )
    returning: bool = Field(
        False, description="Its text was superseded or expired, and is true again. Once for each key."
    )
    as_conversation: bool = Field(
        False,
        description="With session, speaker and occurred_at: it is the turn that remember_conversation would store.",
    )
    # Only looked up, and so screened apart: a finding in it is not counted twice.
    formerly: Annotated[list[FormerWording], Limited("max_batch_items"), Unquoted, Screening.OPAQUE] = Field(
        default=[],
        description="How an earlier import worded it. This supersedes that, or stays out if that is gone.",
    )
    outdated: bool = Field(
        False, description="Its file says that it no longer holds: an imported copy ends too."
    )


class Supersession(Arguments):
    id: Token
    successor: Token
    at: Time = Field(description="When the successor took its place.")


class PairVerdict(Arguments):
    older: Token
    newer: Token
    verdict: Literal["same", "both"]


class ImportMemories(Arguments):
    space: SpaceName | None = Field(
        None, description="For items that name none. Omit for your default space."
    )
    # As in remember_many, each item is validated and screened by itself.
    items: Annotated[
        list[SkipValidation[ImportedMemory]], Limited("max_batch_items"), Unquoted, Screening.OPAQUE
    ] = Field(default=[])
    supersessions: Annotated[list[Supersession], Limited("max_batch_items"), Unquoted, Screening.OPAQUE] = (
        Field(default=[], description="Between memories that are already stored.")
    )
    links: Annotated[list[LinkMemories], Limited("max_batch_items"), Unquoted, Screening.OPAQUE] = Field(
        default=[], description="Likewise. A link that was taken away is not made again."
    )
    verdicts: Annotated[list[PairVerdict], Limited("max_batch_items"), Unquoted, Screening.OPAQUE] = Field(
        default=[],
        description="Likewise, with the rights of correct. A pair that was judged here is left so.",
    )


class Imported(Result):
    id: str | None = Field(description="Null when it is not stored because one of its sources was forgotten.")
    status: Literal["stored", "duplicate", "forgotten"]
    trust: Trust | None = Field(description="Of what was stored now.")
    redactions: dict[str, int] = Field(description="What was removed: a count for each kind.")
    replaced: int = Field(0, description="How many of its former wordings it superseded now.")


class Superseded(Result):
    id: str
    status: Literal["superseded", "unchanged", "quarantined"] = Field(
        description="unchanged: it was superseded before, or one of the two is forgotten."
    )


class ImportedLink(Result):
    id: str
    status: Literal["linked", "unchanged"] = Field(
        description="unchanged: it was made before, or one of its ends is forgotten."
    )


class ImportedVerdict(Result):
    id: str = Field(description="Of the older memory.")
    status: Literal["judged", "proposed", "unchanged", "quarantined"] = Field(
        description="unchanged: the pair was judged before, or one of the two is forgotten."
    )


class ImportedMemories(Result):
    space: str
    results: list[Imported | Refused]
    supersessions: list[Superseded | Refused]
    links: list[ImportedLink | Refused]
    verdicts: list[ImportedVerdict | Refused] = Field(default=[])


IMPORT_MEMORIES = Operation(
    "import_memories",
    "Store memories from a file or another product, in order, with the origin imported. Unlike remember_many, "
    "it never brings back what the space has superseded, forgotten or erased.",
    ImportMemories,
    ImportedMemories,
    service="ingest",
    role="writer",
    toolset="manage",
    effect="adds",
    idempotent=False,
    seconds=120,
)
