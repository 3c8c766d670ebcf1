"""Follows one subscription until a batch is due."""

import asyncio
from datetime import UTC, datetime

from fleetmem_bus.keys import working_key
from fleetmem_bus.log import Log
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.rooms import Member
from fleetmem_contracts.events.subscriptions import Subscription, Subscriptions, unknown_subscription
from fleetmem_delivery.bell import Bell
from fleetmem_delivery.feed import MAX_WAKEUPS, Batch, Feed
from fleetmem_runtime.runtime import Runtime


async def subscriptions_of(log: Log, caller: Caller) -> list[Subscription]:
    stored = await log.last(Subscriptions, Subscriptions.subject(caller.tenant, caller.principal))
    return [each for each in stored.state.current if each.is_open_to(caller)] if stored else []


async def in_force(log: Log, caller: Caller, identity: str) -> Subscription:
    """Asked before each reading, so that an unsubscribe and a revocation hold at once."""
    if caller.key_id and not await working_key(log, caller.tenant, caller.key_id):
        raise FleetmemError("unauthenticated", "That key is revoked or has expired. Ask for another.")
    for subscription in await subscriptions_of(log, caller):
        if subscription.id == identity:
            return subscription
    raise unknown_subscription()


class Watch:
    def __init__(self, runtime: Runtime, bell: Bell, caller: Caller, identity: str, after: int) -> None:
        self.after = after
        """Nothing up to here is left to give."""
        self._runtime = runtime
        self._bell = bell
        self._caller = caller
        self._identity = identity
        self._gathering = 0.0
        self._is_behind = False

    async def poll(self) -> Batch | None:
        log, caller = self._runtime.log, self._caller
        if (head := await log.stream.head()) <= self.after and self._bell.is_listening:
            return None
        subscription = await in_force(log, caller, self._identity)
        feed = Feed(self._runtime, caller, subscription)
        patterns = await feed.patterns()
        standing = (
            Member.subject(caller.tenant, caller.principal, "*"),
            Subscriptions.subject(caller.tenant, caller.principal),
        )
        await self._bell.listen([*patterns, *standing])
        batch = await feed.read(patterns, self.after, max(head, self.after))
        self.after, self._gathering, self._is_behind = batch.after, 0, batch.through < head
        if not batch.wakeups:
            return None
        # Another machine's clock may be ahead.
        age = max((datetime.now(UTC) - batch.wakeups[0].time).total_seconds(), 0)
        self._gathering = subscription.window_seconds - age
        return batch if self._gathering <= 0 or len(batch.wakeups) == MAX_WAKEUPS else None

    async def due(self) -> Batch:
        """Waits for as long as it takes. Call `poll` first."""
        while True:
            if self._gathering > 0:
                await asyncio.sleep(self._gathering)
            elif not self._is_behind:
                await self._bell.pause()
            if batch := await self.poll():
                return batch
