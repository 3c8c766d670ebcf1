"""The look for a new memory's near matches, which runs beside its append."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fleetmem_bus import rpc
from fleetmem_contracts.comparisons import COMPARED_CHARACTERS, Look, Pairs, Seen
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap, Verdict
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.operations.reading import Degradation
from fleetmem_contracts.operations.writing import Looked
from fleetmem_ingest.domain import corrections
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.plans import Append, Plan, ensure
from fleetmem_ingest.executor import Executor
from fleetmem_ingest.settings import IngestSettings
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.settings import load
from fleetmem_store.domain.judging import SERVICE
from fleetmem_store.reach import Reach

_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Looking:
    operation: str
    wait_seconds: float | None
    """How long to wait once the write is durable. None: until the look has ended."""

    async def begin(self, runtime: Runtime, reach: Reach, draft: Memory) -> asyncio.Task[Seen]:
        """Before the append, or the look would wait for the new memory to be indexed."""
        asked = Look(
            caller=reach.caller,
            operation=self.operation,
            id=draft.id,
            space=draft.space.name,
            text=draft.text.content[:COMPARED_CHARACTERS],
            about=draft.text.about,
            occurred_at=draft.occurred_at,
            replaces=draft.supersedes,
            barrier=await reach.log.barrier(),
        )
        return asyncio.create_task(_ask(runtime, asked))

    async def finish(self, look: asyncio.Task[Seen], executor: Executor | None) -> Looked:
        """With an executor it also records the pairs, so that the next recall shows them."""
        await asyncio.wait([look], timeout=self.wait_seconds)
        seen = look.result() if look.done() else _failed("It took longer than FLEETMEM_SIMILAR_WAIT_SECONDS.")
        if executor:
            # The write stands all the same, and the search in the background makes up for it.
            with suppress(FleetmemError):
                await record_pairs(executor, seen)
        return seen.shown


def looking_of(operation: Operation[Any, Any]) -> Looking | None:
    settings = load(IngestSettings)
    return Looking(operation.name, settings.similar_wait_seconds) if settings.similar else None


async def record_pairs(executor: Executor, found: Pairs) -> None:
    """Leaves a pair that is known as it is."""
    tenant = executor.log.tenant
    sure = Verdict(says="same", judge=SERVICE, at=executor.log.now())

    async def note(pair: Overlap) -> None:
        subject, change = Overlap.subject(tenant, pair.older, pair.newer), Change("found", pair)
        # Most pairs are new, and the append is conditional, so one that would take a trip to read is not read first.
        guesses = [] if await executor.log.holds(subject) else [Append(subject, change, 0)]

        async def planner() -> Plan[None]:
            return Plan(None, [guesses.pop() if guesses else ensure(subject, change)])

        await executor.run(planner)

    async def note_repeat(pair: Overlap) -> None:
        await executor.perform(corrections.mirroring(tenant, pair.older, pair.newer))
        await note(pair.replace(verdict=sure))

    await asyncio.gather(*map(note, found.pairs), *map(note_repeat, found.repeats))


async def _ask(runtime: Runtime, asked: Look) -> Seen:
    try:
        return await rpc.ask(runtime.client, "retrieval", "look", asked, Seen, _SECONDS)
    except FleetmemError as error:
        return _failed(error.detail)


def _failed(cause: str) -> Seen:
    reason = f"It is stored, but the look for near matches failed. {cause}"
    return Seen(shown=Looked(near=None, degraded=[Degradation(stage="near", reason=reason)]))
