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
    Unquoted,
)
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.excerpts import Excerpt
from fleetmem_contracts.operations.reading import Degradation, Governance, TrustShown
from fleetmem_contracts.shapes import NEVER

MAX_SOURCES = 200

InBranch = Annotated[
    SpaceName | None, Field(description="Do it only in this branch, which inherits the memory.")
]
IdempotencyKey = Annotated[Token | None, Field(description="A retry with the same key takes effect once.")]

OnceKey = Annotated[
    Token | None, Field(description="A second call with the same value is a conflict, and makes nothing.")
]
ExpectedState = Annotated[
    Token | None, Field(description="Its `state`, as you were shown it. If it has changed, nothing is done.")
]


class Remember(Arguments):
    content: Content = Field(description="One self-contained statement.")
    space: SpaceName | None = Field(None, description="Where it lives. Omit for your default space.")
    kind: Kind = "note"
    tags: Tags = Field(default=[])
    metadata: Metadata = Field(default={})
    about: Name | None = Field(
        None, description="The one person or thing it concerns, named the same each time."
    )
    session: Name | None = Field(None, description="An id of the conversation or run, to group its memories.")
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


class Looked(Result):
    near: list[Excerpt] | None = Field(
        default=[],
        description="Up to three active memories that this one may replace or repeat. Null when the look failed.",
    )
    degraded: list[Degradation] = Field(default=[], description="What the look lacked.")
    governance: Governance | None = Field(None, description="What hooks made of `near`.")


class Identified(Result):
    # As a result's last base, it puts the result's own id before those in `near`.
    id: str


class Remembered(Looked, Identified):
    space: str = Field("", description="Where it went.")
    status: Literal["stored", "duplicate"]
    trust: TrustShown
    redactions: dict[str, int] = Field(description="What was removed: a count for each kind.")
    ignored: list[str] = Field(description="Arguments that a duplicate did not apply.")
    similar: Annotated[list[str] | None, NEVER] = Field(
        None, description="The ids in `near`. Null without a look."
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
    branch: InBranch = None
    idempotency_key: IdempotencyKey = None


class Forget(Arguments):
    id: Token
    mode: Literal["retract", "reject", "erase"] = Field(
        "retract",
        description="retract: hidden, and can be restored. reject: also refused from now on. erase: destroyed.",
    )
    reason: Reason | None = None
    confirm: Confirm = False
    branch: InBranch = None
    idempotency_key: IdempotencyKey = None


class Restore(Arguments):
    id: Token
    expected_state: ExpectedState = None
    reason: Reason | None = None
    branch: InBranch = None
    idempotency_key: IdempotencyKey = None


class Changed(Result):
    id: str
    status: Status
    erasure_id: str | None = Field(description="For get_erasure, where it is erased.")


class Restored(Changed):
    withheld: str | None = Field(None, description="The rule that still keeps it from agents.")


REMEMBER = Operation(
    "remember",
    "Store something worth knowing later: a fact, preference, decision or lesson. Secrets are removed. "
    "Then read near: if this makes one of them untrue, call correct with that id, and this one's as by.",
    Remember,
    Remembered,
    service="ingest",
    role="writer",
    toolset="core",
    effect="adds",
    idempotent=False,
    confinable=True,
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
    confinable=True,
)
REVISE = Operation(
    "revise",
    "Reword your own memory. The new text gets a new id; the old stays as history. Tags, metadata and about "
    "carry over.",
    Revise,
    Remembered,
    service="ingest",
    role="writer",
    toolset="core",
    effect="adds",
    confinable=True,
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
    confinable=True,
)
RESTORE = Operation(
    "restore",
    "Undo a retraction, or a correction. A reviewer's also lifts a rejection.",
    Restore,
    Restored,
    service="ingest",
    role="writer",
    toolset="manage",
    effect="adds",
    confinable=True,
)
