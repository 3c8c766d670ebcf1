"""What other services ask retrieval about memories that are alike. None of it is public."""

from datetime import datetime

from pydantic import BaseModel

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.overlaps import Overlap
from fleetmem_contracts.operations.writing import Looked

COMPARED_CHARACTERS = 2_000


class Comparison(BaseModel):
    """Of a text that is being written, with the rejected ones."""

    caller: Caller
    space: str
    text: str
    barrier: int | None = None


class Resemblance(BaseModel):
    memories: list[str]


class Look(BaseModel):
    """For the near matches of a memory that is being written."""

    caller: Caller
    operation: str
    id: str
    space: str
    """By its name."""
    text: str
    about: str | None
    occurred_at: datetime
    replaces: str | None = None
    barrier: int | None = None


class Pairs(BaseModel):
    pairs: list[Overlap] = []
    repeats: list[Overlap] = []
    """Those whose texts differ only in case and punctuation."""


class Seen(Pairs):
    shown: Looked


class Sought(Pairs):
    is_behind: bool = False
    """An index has a backlog, so nothing was searched."""


class Seek(BaseModel):
    """For the pairs that stored memories make with those recorded before them."""

    tenant: str
    memories: dict[str, int]
    """For each, the sequence of the write to its space that came before it, or one that is later."""
    returned: dict[str, int] = {}
    """For those that could not be served for a while: the event that ended that. What was written meanwhile
    could not pair with them, so they are held against it now.
    """
