"""Goes through each tenant's memories a page at a time, with tenants taking turns. Any replica may run it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.erasures import Batch, Erasure
from fleetmem_contracts.events.policies import Policy
from fleetmem_contracts.events.retention import RetentionBatch
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.plans import Append, Plan
from fleetmem_ingest.erasure.hiding import Job, planned
from fleetmem_ingest.executor import Executor
from fleetmem_ingest.retention.due import page
from fleetmem_runtime.turns import Turns
from fleetmem_store.domain.judging import SERVICE
from fleetmem_store.domain.stored import Stored
from fleetmem_store.log import Log
from fleetmem_store.rules import policy_with_retention
from fleetmem_store.store import Store

_ROUND_SECONDS = 1
_EXAMINED, _BATCH = 2_000, 250
_LONGEST_REST = timedelta(hours=1)
_AFTER_FAILURE = timedelta(minutes=1)
_TO_START, _TO_FINISH = timedelta(minutes=1), timedelta(minutes=10)
"""How long a batch waits for the one before, whose erasure may have stalled, or be held by a backup."""


@dataclass
class _Pass:
    resume_at: datetime
    after: int = 0


class Sweeper:
    """Its place is not saved: after a restart, it begins again and finds only what is left."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._passes: dict[str, _Pass] = {}
        self._policies_after = 0

    async def run(self) -> None:
        async def turn(tenant: str) -> float | None:
            return 0 if await self.advance(tenant) else None

        await Turns("retention", turn, self.due, _ROUND_SECONDS).run()

    async def due(self) -> list[str]:
        """The tenants whose pass is not resting. A change of policy begins a new one."""
        while record := await self._store.all_tenants.next(Policy.subject("*"), self._policies_after):
            self._policies_after = record.seq
            self._passes[subjects.aggregate_of(record.subject)[1]] = _Pass(self._store.now())
        return [tenant for tenant, place in self._passes.items() if place.resume_at <= self._store.now()]

    async def advance(self, tenant: str) -> bool:
        """By one page. Returns whether it got on."""
        if (place := self._passes.get(tenant)) is None or place.resume_at > self._store.now():
            return False
        try:
            return await self._step(tenant, place)
        except FleetmemError:
            place.resume_at = self._store.now() + _AFTER_FAILURE
            raise

    async def _step(self, tenant: str, place: _Pass) -> bool:
        log = self._store.log_for(tenant)
        # Before anything is read, so that the erasure spares what changes from here on.
        erasure, policy = await planned(log, SERVICE), await policy_with_retention(log)
        if not policy.retention:
            # Unless a later policy has begun another pass meanwhile.
            if self._passes[tenant] is place:
                del self._passes[tenant]
            return False
        last = await log.last(RetentionBatch, RetentionBatch.subject(tenant))
        if last and await _is_under_way(log, last):
            return False
        found = await page(log, policy.retention, place.after, _EXAMINED, _BATCH)
        if due := list(found.due):
            batch = Batch(policy=policy.version, memories=due)
            if not await _start(
                log, erasure.replace(memory=due[0], retention=batch), last.seq if last else 0
            ):
                return False
        place.after = found.next or 0
        if found.next is None:
            shortest = timedelta(days=min(rule.days for rule in policy.retention))
            place.resume_at = log.now() + min(max(shortest / 4, timedelta(seconds=1)), _LONGEST_REST)
        return True


async def _is_under_way(log: Log, batch: Stored[RetentionBatch]) -> bool:
    erasure = await log.last(Erasure, Erasure.subject(log.tenant, batch.state.erasure))
    age = log.now() - batch.event.time
    return age < _TO_START if erasure is None else erasure.state.stage != "done" and age < _TO_FINISH


async def _start(log: Log, erasure: Erasure, after: int) -> bool:
    """False where another replica has started a batch since `after`, or the policy has changed."""
    executor, subject = Executor.in_background(log), RetentionBatch.subject(log.tenant)
    assert erasure.retention is not None
    batch = RetentionBatch(erasure=erasure.id, policy=erasure.retention.policy)

    async def planner() -> Plan[bool]:
        log.refresh()
        last, policy = await log.last(RetentionBatch, subject), await policy_with_retention(log)
        if (last.seq if last else 0) != after or batch.policy != policy.version:
            return Plan(False)
        return Plan(True, [Append(subject, Change("started", batch), after)])

    if is_ours := await executor.run(planner):
        await Job(executor, erasure).start()
    return is_ours
