"""Operations that change memories."""

from typing import Annotated, Literal

from pydantic import Field, SkipValidation

from fleetmem_contracts.errors import Problem
from fleetmem_contracts.events.memories import Status
from fleetmem_contracts.fields import (
    Confirm,
    Content,
    Kind,
    Limited,
    Metadata,
    Name,
    Reason,
    Screening,
    SpaceName,
    Tags,
    Time,
    Token,
    Trust,
    Unquoted,
)
from fleetmem_contracts.operations.base import Arguments, Operation, Result

MAX_SOURCES = 200

_InBranch = Annotated[
    SpaceName | None, Field(description="Do it only in this branch, which inherits the memory.")
]
IdempotencyKey = Annotated[Token | None, Field(description="A retry with the same key takes effect once.")]


class Remember(Arguments):
    content: Content = Field(description="One self-contained statement.")
    space: SpaceName | None = Field(None, description="Where it lives. Omit for your default space.")
    kind: Kind = "note"
    tags: Tags = Field(default=[])
    metadata: Metadata = Field(default={})
    about: Name | None = Field(None, description="The person or thing it concerns.")
    session: Name | None = Field(None, description="The conversation or run it is from.")
    speaker: Name | None = Field(None, description="Who said it.")
    occurred_at: Time | None = Field(None, description="When it happened. Default: now.")
    valid_from: Time | None = Field(None, description="When it became true.")
    valid_until: Time | None = Field(None, description="When it stops being true.")
    expires_at: Time | None = Field(None, description="Not recalled after this.")
    importance: float = Field(0.5, ge=0, le=1)
    supersedes: Token | None = Field(None, description="The id of the memory that this replaces.")
    sources: Annotated[list[Token], Field(max_length=MAX_SOURCES), Unquoted] = Field(
        default=[], description="Ids of the memories that it is derived from, and is erased with."
    )
    near: bool = Field(True, description="False skips the look for near matches.")
    idempotency_key: IdempotencyKey = None


class Remembered(Result):
    id: str
    status: Literal["stored", "duplicate"]
    trust: Trust
    redactions: dict[str, int] = Field(description="What was removed: a count for each kind.")
    ignored: list[str] = Field(description="Arguments that a duplicate did not apply.")
    similar: list[str] | None = Field(
        None, description="Ids of near matches that this may replace. Null when not known in time."
    )


class RememberMany(Arguments):
    # Each item is validated and screened by itself, so that a bad one does not stop the rest.
    items: Annotated[list[SkipValidation[Remember]], Limited("max_batch_items"), Unquoted, Screening.OPAQUE]


class Refused(Result):
    error: Problem


class RememberedMany(Result):
    results: list[Remembered | Refused]


class Revise(Arguments):
    id: Token
    content: Content = Field(description="The whole corrected text.")
    reason: Reason | None = None
    valid_from: Time | None = Field(None, description="When the new text became true. Default: now.")
    branch: _InBranch = None
    idempotency_key: IdempotencyKey = None


class Forget(Arguments):
    id: Token
    mode: Literal["retract", "reject", "erase"] = Field(
        "retract",
        description="retract: hidden, and can be restored. reject: also refused from now on. erase: destroyed.",
    )
    reason: Reason | None = None
    confirm: Confirm = False
    branch: _InBranch = None
    idempotency_key: IdempotencyKey = None


class Restore(Arguments):
    id: Token
    reason: Reason | None = None
    branch: _InBranch = None
    idempotency_key: IdempotencyKey = None


class Changed(Result):
    id: str
    status: Status
    erasure_id: str | None = Field(description="For get_erasure, where it is erased.")


REMEMBER = Operation(
    "remember",
    "Store something worth knowing later: a fact, preference, decision or lesson. Secrets are removed. "
    "The same text is stored once. To correct a memory, use revise.",
    Remember,
    Remembered,
    service="ingest",
    role="writer",
    toolset="core",
    effect="adds",
    idempotent=False,
)
REMEMBER_MANY = Operation(
    "remember_many",
    "Store many memories, in order. Each item takes the arguments of remember, and gets a result or an error.",
    RememberMany,
    RememberedMany,
    service="ingest",
    role="writer",
    toolset="manage",
    effect="adds",
    idempotent=False,
    seconds=120,
)
REVISE = Operation(
    "revise",
    "Correct a memory. The new text gets a new id and supersedes the old, which stays as history. "
    "Tags, metadata and about carry over.",
    Revise,
    Remembered,
    service="ingest",
    role="writer",
    toolset="core",
    effect="adds",
)
FORGET = Operation(
    "forget",
    "Stop a memory from being recalled, at once. Needs confirm: true.",
    Forget,
    Changed,
    service="ingest",
    role="writer",
    toolset="core",
    effect="destroys",
)
RESTORE = Operation(
    "restore",
    "Undo a retraction. A reviewer's also lifts a rejection.",
    Restore,
    Changed,
    service="ingest",
    role="writer",
    toolset="manage",
    effect="adds",
)
