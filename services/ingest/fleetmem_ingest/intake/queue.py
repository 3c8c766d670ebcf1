"""Works through INTAKE, each subject in order.

A message is erased once it is handled, so a subject's oldest is always the next. Then even two replicas that work
on one subject cannot put two events of a publisher out of order.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fleetmem_bus.intake import Intake, Raw
from fleetmem_bus.subject_consumer import SubjectConsumer


@dataclass(frozen=True)
class Queue:
    intake: Intake
    handle: Callable[[Raw], Awaitable[None]]
    """Safe to repeat, also by two replicas at once. It raises only in an outage."""

    def consumer(self) -> SubjectConsumer[Raw]:
        return SubjectConsumer(self.intake.stream, "ingest", self.intake.oldest, self._take)

    async def _take(self, raw: Raw) -> None:
        await self.handle(raw)
        await self.intake.stream.erase(raw.seq)
