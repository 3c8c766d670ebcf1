"""Operations on what could not be handled. An admin reaches those of the key's own tenant, and no others."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from fleetmem_contracts.errors import Problem
from fleetmem_contracts.fields import Confirm, Limited, Unquoted
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.reading import Served

LetterId = Annotated[int, Field(ge=1, lt=2**53)]


class ListDeadLetters(Arguments):
    limit: int = Field(20, ge=1, le=100)
    after: int = Field(0, ge=0, lt=2**53, description="`next_after` of the page before.")


class ListedLetter(Result):
    id: int
    service: str = Field(description="The service that could not handle it.")
    principal: str
    time: datetime
    reason: Problem
    text: str | None = Field(description="Redacted. Null if it was not kept, or a hook withheld it.")
    truncated: bool
    replayable: bool


class DeadLetterPage(Served):
    dead_letters: list[ListedLetter]
    next_after: int | None


class ReplayDeadLetter(Arguments):
    id: LetterId


class Replayed(Result):
    id: int
    status: Literal["replayed"] = "replayed"


class DropDeadLetters(Arguments):
    ids: Annotated[list[LetterId], Limited("max_batch_items"), Unquoted] = Field(default=[])
    all: bool = Field(False, description="Instead of ids: every dead letter of the tenant.")
    confirm: Confirm = False


class Dropped(Result):
    dropped: int


LIST_DEAD_LETTERS = Operation(
    "list_dead_letters",
    "List what could not be handled in your tenant, oldest first, redacted, each with its reason.",
    ListDeadLetters,
    DeadLetterPage,
    service="ingest",
    role="admin",
    toolset="admin",
    effect="reads",
    seconds=60,
)
REPLAY_DEAD_LETTER = Operation(
    "replay_dead_letter",
    "Handle a dead letter again, as its principal. If that works it is dropped; if not, the error says why.",
    ReplayDeadLetter,
    Replayed,
    service="ingest",
    role="admin",
    toolset="admin",
    effect="adds",
    seconds=120,
)
DROP_DEAD_LETTERS = Operation(
    "drop_dead_letters",
    "Destroy dead letters, for good. Needs confirm: true.",
    DropDeadLetters,
    Dropped,
    service="ingest",
    role="admin",
    toolset="admin",
    effect="destroys",
    seconds=120,
)
