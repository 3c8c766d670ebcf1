"""Rules that hold whatever the backend."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from fleetmem_index.ports import Entry, Filter, Removal

FORMAT = 1
"""The version of what the adapters store. A generation in another format counts as unreadable."""

Change = TypeVar("Change", bound=Entry | Removal)
Body = TypeVar("Body")
T = TypeVar("T")


class Closable(Protocol):
    """An index, as its store knows it."""

    closed: bool

    async def close(self) -> None: ...


ClosableT = TypeVar("ClosableT", bound=Closable)


def checked_generation(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]{1,64}", name):
        raise ValueError(f"A generation's name is 1 to 64 lower-case letters and digits, not {name!r}.")
    return name


def latest(writes: Iterable[tuple[Change, Body]]) -> list[tuple[Change, Body]]:
    """One write for each id: the last of those with its highest version."""
    by_version = sorted(writes, key=lambda write: write[0].version)
    return list({write[0].id: write for write in by_version}.values())


def steps(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def matches_nothing(where: Filter) -> bool:
    """Backends disagree on what an empty choice means, so none is ever asked."""
    return (
        (where.spaces is not None and not where.spaces)
        or not all(where.labels)
        or any(low is not None and high is not None and low > high for low, high in where.ranges.values())
    )
