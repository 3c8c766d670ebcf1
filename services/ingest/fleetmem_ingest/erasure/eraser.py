"""The second step: takes what is hidden out of every live store."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta

from fleetmem_bus.consumers import Consumer, Delivery
from fleetmem_bus.dead_letters import DeadLetters
from fleetmem_bus.generations import ARMS, generations_of
from fleetmem_bus.holds import are_deletes_held
from fleetmem_bus.log import Stored, decode
from fleetmem_bus.progress import has_handled, is_current_everywhere
from fleetmem_contracts import subjects
from fleetmem_contracts.dead_letters import Mentions
from fleetmem_contracts.events.envelope import StateT
from fleetmem_contracts.events.erasures import Erasure
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.events.subscriptions import Subscriptions
from fleetmem_ingest.erasure.hiding import HEARTBEAT_SECONDS, Job
from fleetmem_ingest.erasure.selection import erased_since, space_subjects, subscriber_subjects, tombstones
from fleetmem_ingest.journal import Journal, now
from fleetmem_runtime.runtime import Runtime

_ABANDONED = timedelta(seconds=3 * HEARTBEAT_SECONDS)
_MENTIONS_AT_ONCE = 500


class Eraser:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._log = runtime.log

    async def run(self) -> None:
        subject = subjects.aggregate(Erasure.aggregate, ">")
        await Consumer(self._log.stream, "eraser", self._handle, batch=64, subject=subject).run(
            self._runtime.tracing
        )

    async def _handle(self, batch: Sequence[Delivery]) -> None:
        events = (decode(Erasure, delivery) for delivery in batch)
        async with asyncio.TaskGroup() as group:
            for stored in events:
                if stored.event.verb == "requested":
                    journal = Journal(self._log, stored.event.actor, stored.event.requestid)
                    group.create_task(
                        self._finish(Job(self._runtime, journal, stored.event.tenant, stored.state))
                    )

    async def _finish(self, job: Job) -> None:
        await _until(lambda: self._is_ours(job))
        if job.erasure.stage == "hiding":
            await job.hide()
        hidden = await self._log.stream.head()
        if job.erasure.stage == "deleting":
            # The audit must hold an event's digest before the event goes.
            await _until(lambda: has_handled(self._log.stream, "audit", hidden))
            await self._delete(job)
        if job.erasure.stage == "indexes":
            await _until(lambda: self._indexes_have_reached(hidden))
            await job.report(stage="done", completed_at=now())

    async def _is_ours(self, job: Job) -> bool:
        """Whether the request has finished hiding, or has died."""
        last = await self._log.last(Erasure, job.subject)
        assert last is not None
        job.erasure = last.state
        return last.state.stage != "hiding" or now() - last.event.time > _ABANDONED

    async def _delete(self, job: Job) -> None:
        hidden = [
            previous async for previous, _ in tombstones(self._runtime, job.tenant, job.erasure) if previous
        ]
        job.erasure = job.erasure.replace(deleted=0)

        async def delete(previous: int) -> None:
            await self._delete_from(await self._log.at(Memory, previous))
            job.erasure = job.erasure.replace(deleted=job.erasure.deleted + 1)

        for start in range(0, len(hidden), _MENTIONS_AT_ONCE):
            batch = hidden[start : start + _MENTIONS_AT_ONCE]
            # First, while the log still says what the texts are.
            await DeadLetters(self._runtime.client).erase(job.tenant, await self._mentions(batch))
            await job.each(batch, delete)
        for subject in await space_subjects(self._runtime, job.tenant, job.erasure):
            await self._delete_past(Space, subject)
        for subject in await subscriber_subjects(self._runtime, job.tenant, job.erasure):
            await self._delete_past(Subscriptions, subject)
        await job.report(stage="indexes")

    async def _mentions(self, latest: Sequence[int]) -> Mentions:
        memories = [
            stored.state
            for seq in latest
            async for stored in self._log.back_from(await self._log.at(Memory, seq))
        ]
        texts = {memory.body.content for memory in memories if memory.body}
        return Mentions(memories={memory.id for memory in memories}, texts=texts)

    async def _delete_past(self, kind: type[StateT], subject: str) -> None:
        if erased := await erased_since(self._log, kind, subject, 0):
            await self._delete_from(await self._log.at(kind, int(erased.event.previous)))

    async def _delete_from(self, latest: Stored[StateT] | None) -> None:
        """Oldest first, so that after a crash the rest can still be reached. An `erased` event stays."""
        doomed = [stored.seq async for stored in self._log.back_from(latest) if stored.event.verb != "erased"]
        for seq in reversed(doomed):
            await _until(self._may_delete)
            await self._log.stream.erase(seq)

    async def _may_delete(self) -> bool:
        # A replica that misses the delete would keep the text for good.
        held, current = await asyncio.gather(
            are_deletes_held(self._runtime.client), is_current_everywhere(self._log.stream)
        )
        return current and not held

    async def _indexes_have_reached(self, seq: int) -> bool:
        for arm in ARMS:
            generations, _ = await generations_of(self._runtime.client, arm)
            live = [each for each in (generations.serving, generations.building) if each]
            reached = [await has_handled(self._log.stream, each.consumer, seq) for each in live]
            if generations.retired or not all(reached):
                return False
        return True


async def _until(holds: Callable[[], Awaitable[bool]]) -> None:
    pause = 0.02
    while not await holds():
        await asyncio.sleep(pause)
        pause = min(2 * pause, 1)
