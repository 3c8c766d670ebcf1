"""The consumers that feed the chains. A message is acknowledged only once it is chained."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from fleetmem_audit.chains import Chains
from fleetmem_audit.domain.entries import Entry
from fleetmem_bus.consumers import Consumer, Delivery
from fleetmem_bus.progress import has_handled
from fleetmem_bus.streams import Stream
from fleetmem_contracts.errors import FleetmemError

_NAME = "audit"
_CATCH_UP_SECONDS = 10


def consumer(
    stream: Stream, entry_of: Callable[[int, str, bytes, datetime], Entry], chains: Chains
) -> Consumer:
    async def record(batch: Sequence[Delivery]) -> None:
        now = datetime.now(UTC)
        await chains.extend([entry_of(each.seq, each.subject, each.data, now) for each in batch])

    return Consumer(stream, _NAME, record, batch=256, linger=0.1)


async def catch_up(stream: Stream) -> int:
    """Waits until all that the stream holds now is chained, and returns that sequence."""
    head, clock = await stream.head(), asyncio.get_running_loop().time
    deadline = clock() + _CATCH_UP_SECONDS
    while not await has_handled(stream, _NAME, head):
        if clock() > deadline:
            raise FleetmemError(
                "unavailable", f"The audit is still catching up with {stream.name}.", retry_after=5
            )
        await asyncio.sleep(0.05)
    return head
