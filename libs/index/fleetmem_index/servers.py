"""What the adapters of index servers share."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

from fleetmem_index.ports import IndexMissing, IndexUnavailable
from fleetmem_index.rules import ClosableT, checked_generation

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


class ServerStore(ABC, Generic[ClosableT]):
    """One installation's generations of one index, on a server that may hold others."""

    def __init__(self, prefix: str, kind: str) -> None:
        self._stem = f"{prefix}-{kind}-"
        self._opened: dict[str, ClosableT] = {}

    async def drop(self, generation: str) -> None:
        with suppress(IndexMissing):
            await self._delete(self._name(generation))
        if index := self._opened.pop(generation, None):
            await index.close()

    async def close(self) -> None:
        for index in self._opened.values():
            await index.close()
        await self._disconnect()

    def _name(self, generation: str) -> str:
        return self._stem + checked_generation(generation)

    @abstractmethod
    async def _delete(self, name: str) -> None: ...

    @abstractmethod
    async def _disconnect(self) -> None: ...
