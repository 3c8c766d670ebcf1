"""A memory's state, loaded from the log with its body."""

from dataclasses import dataclass
from datetime import datetime

from fleetmem_bus.log import Log, Stored
from fleetmem_contracts import subjects
from fleetmem_contracts.events.erasures import Erasure
from fleetmem_contracts.events.memories import Memory, Status


@dataclass(frozen=True, slots=True)
class Loaded:
    seq: int
    """The subject's last sequence: what a conditional append must expect."""
    memory: Memory | None
    """Never pending, and with `body_seq` set."""
    stored: Stored[Memory] | None = None
    """The event that `memory` comes from."""


class Memories:
    def __init__(self, log: Log) -> None:
        self._log = log

    async def load(self, tenant: str, memory_id: str) -> Loaded:
        last = await self._last(tenant, memory_id)
        return await self.settle(last) if last else Loaded(0, None)

    async def settle(self, last: Stored[Memory]) -> Loaded:
        """The state as of an event. A successor that its predecessor never named is passed over."""
        stored: Stored[Memory] | None = last
        while stored and stored.state.status == "pending" and not await self._is_named(stored):
            stored = await self._log.at(Memory, stored.state.earlier)
        if stored is None:
            return Loaded(last.seq, None)
        memory = stored.state
        body = memory.body
        if memory.body_seq:
            holder = await self._log.at(Memory, memory.body_seq)
            body = holder.state.body if holder else None
        status = "active" if memory.status == "pending" else memory.status
        return Loaded(
            last.seq, memory.replace(status=status, body=body, body_seq=memory.body_seq or stored.seq), stored
        )

    async def status(self, tenant: str, memory: Memory, now: datetime) -> Status:
        erasure = (
            await self._log.last(Erasure, Erasure.subject(tenant, memory.erasure)) if memory.erasure else None
        )
        return "erased" if erasure and erasure.state.stage == "done" else memory.status_at(now)

    async def earlier(self, memory: Memory) -> Loaded | None:
        """The same text's previous interval of validity."""
        stored = await self._log.at(Memory, memory.earlier)
        return await self.settle(stored) if stored else None

    async def known_at(self, loaded: Loaded, time: datetime) -> Loaded | None:
        async for stored in self._log.back_from(loaded.stored):
            if stored.event.time <= time:
                return await self.settle(stored)
        return None

    async def _last(self, tenant: str, memory_id: str) -> Stored[Memory] | None:
        subject = subjects.memory(tenant, memory_id)
        return await self._log.last(Memory, subject) if subject else None

    async def _is_named(self, successor: Stored[Memory]) -> bool:
        predecessor = await self._last(successor.event.tenant, successor.state.supersedes or "")
        async for stored in self._log.back_from(predecessor):
            if stored.seq < successor.seq:
                break
            if stored.state.superseded_by == successor.state.id:
                return True
        return False
