"""Works through INTAKE, each subject in order.

A message is erased once it is handled, so a subject's oldest is always the next. A delivery only says how far to
go; then neither another replica nor a redelivery can put two events of one publisher out of order.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from fleetmem_bus.consumers import Consumer, Delivery
from fleetmem_bus.intake import Intake, Raw

_PATIENCE_SECONDS = 3
"""After this without progress, the replica that holds an earlier message is taken for dead."""
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Queue:
    intake: Intake
    handle: Callable[[Raw], Awaitable[None]]
    """Safe to repeat, also by two replicas at once. It raises only in an outage."""

    def consumer(self) -> Consumer:
        return Consumer(self.intake.stream, "ingest", self._take, batch=64, bodies=False)

    async def _take(self, batch: Sequence[Delivery]) -> None:
        own: dict[str, set[int]] = {}
        for delivery in batch:
            own.setdefault(delivery.subject, set()).add(delivery.seq)
        async with asyncio.TaskGroup() as group:
            for subject, sequences in own.items():
                group.create_task(self._work(subject, sequences))

    async def _work(self, subject: str, own: set[int]) -> None:
        clock, last = asyncio.get_running_loop().time, max(own)
        awaited, since, standing_in = 0, clock(), False
        while (raw := await self.intake.oldest(subject)) and raw.seq <= last:
            if raw.seq != awaited:
                awaited, since = raw.seq, clock()
            standing_in = standing_in or clock() - since > _PATIENCE_SECONDS
            if raw.seq in own or standing_in:
                await self.handle(raw)
                # Before the acknowledgement, which would remove the message and leave its bytes on disk.
                await self.intake.stream.erase(raw.seq)
            else:
                await asyncio.sleep(_POLL_SECONDS)
