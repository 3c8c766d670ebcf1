"""Follows one subscription until a batch is due."""

import asyncio

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.rooms import Member
from fleetmem_contracts.events.subscriptions import Subscription, Subscriptions, unknown_subscription
from fleetmem_delivery.change_notifier import ChangeNotifier
from fleetmem_delivery.feed import MAX_WAKEUPS, Batch, Feed
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.keys import check_key
from fleetmem_store.log import Log
from fleetmem_store.reach import Reach


async def subscriptions_of(log: Log, caller: Caller) -> list[Subscription]:
    stored = await log.last(Subscriptions, Subscriptions.subject(caller.tenant, caller.principal))
    return [each for each in stored.state.current if each.is_open_to(caller)] if stored else []


async def in_force(log: Log, caller: Caller, identity: str) -> Subscription:
    """Asked before each reading, so that an unsubscribe and a revocation hold at once."""
    await check_key(log, caller)
    for subscription in await subscriptions_of(log, caller):
        if subscription.id == identity:
            return subscription
    raise unknown_subscription()


class Watch:
    def __init__(
        self, runtime: Runtime, notifier: ChangeNotifier, caller: Caller, identity: str, after: int
    ) -> None:
        self.after = after
        """Nothing up to here is left to give."""
        self._runtime = runtime
        self._notifier = notifier
        self._caller = caller
        self._identity = identity
        self._gathering = 0.0
        self._is_behind = False

    async def poll(self) -> Batch | None:
        caller = self._caller
        # A new barrier each time, since a wait came before.
        log = self._runtime.store.log_for(caller.tenant)
        if (head := await log.barrier()) <= self.after and self._notifier.is_listening:
            return None
        subscription = await in_force(log, caller, self._identity)
        feed = Feed(Reach(log, caller, self._runtime.limits), subscription)
        patterns = await feed.patterns()
        own_patterns = (
            Member.subject(caller.tenant, caller.principal, "*"),
            Subscriptions.subject(caller.tenant, caller.principal),
        )
        await self._notifier.listen([*patterns, *own_patterns])
        batch = await feed.read(patterns, self.after, max(head, self.after))
        self.after, self._gathering, self._is_behind = batch.after, 0, batch.through < head
        if not batch.wakeups:
            return None
        # Another machine's clock may be ahead.
        age = max((log.now() - batch.wakeups[0].time).total_seconds(), 0)
        self._gathering = subscription.window_seconds - age
        return batch if self._gathering <= 0 or len(batch.wakeups) == MAX_WAKEUPS else None

    async def due(self) -> Batch:
        """Waits for as long as it takes. Call `poll` first."""
        while True:
            if self._gathering > 0:
                await asyncio.sleep(self._gathering)
            elif not self._is_behind:
                await self._notifier.pause()
            if batch := await self.poll():
                return batch
