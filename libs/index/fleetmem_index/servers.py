"""What the adapters of index servers share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from fleetmem_index.ports import IndexUnavailable
from fleetmem_index.rules import checked_generation, is_generation

T = TypeVar("T")
_PAUSES = (0.05, 0.25)


class Transient(IndexUnavailable):
    """The server was out of reach, or busy."""


async def retrying(attempt: Callable[[], Awaitable[T]]) -> T:
    """Rides out a dropped connection or a full queue. A longer outage is the caller's to report."""
    for pause in _PAUSES:
        try:
            return await attempt()
        except Transient:
            await asyncio.sleep(pause)
    return await attempt()


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


def steps(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


class Names:
    """The names of one installation's generations of one index, on a server that may hold others."""

    def __init__(self, prefix: str, kind: str) -> None:
        self.stem = f"{prefix}-{kind}-"

    def of(self, generation: str) -> str:
        return self.stem + checked_generation(generation)

    def generations(self, names: Iterable[str]) -> list[str]:
        ours = (name.removeprefix(self.stem) for name in names if name.startswith(self.stem))
        return sorted(filter(is_generation, ours))
