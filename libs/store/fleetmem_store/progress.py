"""How far background work has come through each tenant's memories."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from fleetmem_contracts import subjects
from fleetmem_store.port import Records, WrongSequence


class Progress:
    """It is kept in STATE, and losing it only repeats work."""

    def __init__(self, state: Records, work: str = "overlaps") -> None:
        self._work = work
        self._state = state

    async def tenants(self) -> list[str]:
        return [name.rpartition(".")[2] for name in await self._state.subjects(self._subject("*"))]

    async def load(self, tenant: str) -> tuple[int, int]:
        """The sequence of LOG up to which it is searched, and the one that `save` must expect."""
        record = await self._state.last(self._subject(tenant))
        return (int(record.data), record.seq) if record else (0, 0)

    async def save(self, tenant: str, searched: int, expected: int) -> None:
        """Does nothing if another replica was first."""
        with suppress(WrongSequence):
            await self._state.append(self._subject(tenant), b"%d" % searched, expected)

    async def begin(self, tenants: Iterable[str]) -> None:
        """Makes them known, so that a restart goes on with them."""
        await asyncio.gather(*(self.save(tenant, 0, 0) for tenant in tenants))

    def _subject(self, tenant: str) -> str:
        return subjects.of_stream(subjects.STATE, self._work, tenant)
