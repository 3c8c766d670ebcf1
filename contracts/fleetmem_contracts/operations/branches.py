"""Operations on branches."""

from datetime import datetime

from pydantic import Field

from fleetmem_contracts.errors import Problem
from fleetmem_contracts.fields import Confirm, SpaceName, Time, Token
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.reading import Degradation, MemoryView, Served


class ForkSpace(Arguments):
    name: SpaceName = Field(description="The branch: an empty space that you can write, private or a room.")
    space: SpaceName | None = Field(None, description="What to fork. Omit for your default space.")
    at: Time | None = Field(None, description="The branch sees it as recorded by then. Default: now.")


class Forked(Result):
    space: str
    parent: str
    at: datetime


class OfBranch(Arguments):
    space: SpaceName = Field(description="The branch.")


class PageOfBranch(OfBranch):
    limit: int = Field(100, ge=1, le=100)
    cursor: Token | None = Field(None, description="next_cursor of the call before.")


class Difference(Served):
    parent: str | None = Field(description="Null when it is out of your reach.")
    at: datetime
    added: list[MemoryView] = Field(description="Newest first. A revision names what it `supersedes`.")
    forgotten: list[str] = Field(description="Ids of inherited memories; on the first page, 1,000 at most.")
    next_cursor: str | None
    degraded: list[Degradation]


class MergeBranch(OfBranch):
    limit: int = Field(1_000, ge=1, le=5_000, description="The most changes to take in this call.")
    cursor: Token | None = Field(
        None, description="next_cursor of the call before. Starting again is safe too."
    )


class Unmerged(Result):
    id: str
    error: Problem


class Merged(Result):
    parent: str
    merged: int
    unchanged: int = Field(description="What the parent had already.")
    conflicts: list[Unmerged] = Field(description="Left in the branch only.")
    next_cursor: str | None = Field(description="Null when the merge is complete.")


class DropBranch(OfBranch):
    confirm: Confirm = False


class Dropped(Result):
    space: str
    retracted: int


FORK_SPACE = Operation(
    "fork_space",
    "Make a branch: a space that starts with what another holds, and whose changes stay in it until merged.",
    ForkSpace,
    Forked,
    service="ingest",
    role="writer",
    toolset="branches",
    effect="adds",
    idempotent=False,
)
DIFF_BRANCH = Operation(
    "diff_branch",
    "What a branch has added, revised and forgotten.",
    PageOfBranch,
    Difference,
    service="retrieval",
    role="reader",
    toolset="branches",
    effect="reads",
    seconds=30,
)
MERGE_BRANCH = Operation(
    "merge_branch",
    "Apply a branch's changes to its parent, with their authors, times and links. The branch stays as it is.",
    MergeBranch,
    Merged,
    service="ingest",
    role="writer",
    toolset="branches",
    effect="destroys",
    seconds=300,
)
DROP_BRANCH = Operation(
    "drop_branch",
    "Retract a branch's own memories, and end its reading through. What was merged stays.",
    DropBranch,
    Dropped,
    service="ingest",
    role="writer",
    toolset="branches",
    effect="destroys",
    seconds=600,
)
