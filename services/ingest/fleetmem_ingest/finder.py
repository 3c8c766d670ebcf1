"""Finds the pairs that every new memory makes, however it was written, and once those of what is stored."""

import asyncio
from contextlib import aclosing

from fleetmem_bus import rpc
from fleetmem_contracts import subjects
from fleetmem_contracts.comparisons import Seek, Sought
from fleetmem_contracts.events.memories import Memory
from fleetmem_ingest.executor import Executor
from fleetmem_ingest.near import record_pairs
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.turns import Turns
from fleetmem_store.codec import decodable
from fleetmem_store.domain.judging import can_overlap
from fleetmem_store.domain.stored import Stored
from fleetmem_store.log import Log
from fleetmem_store.port import Pace
from fleetmem_store.progress import Progress
from fleetmem_store.redactions import FirstOrder

_MEMORIES_A_TURN = 32
_EVENTS_A_TURN = 1_000
_GATHER_SECONDS = 0.25
_BEHIND_SECONDS = 1
_SECONDS = 60


class Finder:
    """A consumer of LOG only says which tenants have written. Each tenant has its own place in the log."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._progress = Progress(runtime.store.state)
        self._turns = Turns("overlaps", self._turn, self._progress.tenants)
        self._known: set[str] = set()

    async def run(self) -> None:
        await self._turns.run_on_events(self._runtime, Memory.aggregate, Pace(_GATHER_SECONDS), self._note)

    async def _note(self, tenants: set[str]) -> None:
        await self._progress.begin(tenants - self._known)
        self._known |= tenants

    async def _turn(self, tenant: str) -> float | None:
        clock = asyncio.get_running_loop().time
        started, log = clock(), self._runtime.store.log_for(tenant)
        searched, expected = await self._progress.load(tenant)
        asked, reached, has_more = await _written(log, searched)
        if asked.memories:
            found = await rpc.ask(self._runtime.client, "retrieval", "seek", asked, Sought, _SECONDS)
            if found.is_behind:
                return _BEHIND_SECONDS
            await record_pairs(Executor.in_background(log), found)
        if reached > searched:
            await self._progress.save(tenant, reached, expected)
        # It rests as long as it has worked, which leaves the processes time for callers.
        return clock() - started if has_more else None


async def _written(log: Log, after: int) -> tuple[Seek, int, bool]:
    """The next memories to search for; how far that is in the log; and whether more follow."""
    asked = Seek(tenant=log.tenant, memories={})
    latest: dict[str, int] = {}
    reached = events = 0
    pattern = subjects.aggregate(Memory.aggregate, log.tenant, ">")
    async with aclosing(FirstOrder(log).scan(pattern, after, await log.barrier())) as records:
        async for record in records:
            if len(asked.memories) == _MEMORIES_A_TURN or events == _EVENTS_A_TURN:
                return asked, reached, True
            reached, events = record.seq, events + 1
            if (stored := decodable(Memory, record)) and _arrives(stored):
                memory = stored.state
                asked.memories[memory.id] = latest.get(memory.space.id, after)
                if _returns(stored):
                    asked.returned[memory.id] = record.seq
                latest[memory.space.id] = record.seq
    return asked, reached, False


def _arrives(stored: Stored[Memory]) -> bool:
    """Whether a memory can be served from this event on, or has become the latest word."""
    memory = stored.state
    is_arrival = stored.event.verb in ("recorded", "confirmed", "recurred") or _returns(stored)
    return is_arrival and memory.status == "active" and can_overlap(memory)


def _returns(stored: Stored[Memory]) -> bool:
    """Whether it may have been withheld, forgotten, corrected or expired until this event."""
    verb, update = stored.event.verb, stored.state.update
    if verb == "updated":
        return update is not None and "expires_at" in update.changed
    return verb in ("released", "verified", "restored", "reinstated")
