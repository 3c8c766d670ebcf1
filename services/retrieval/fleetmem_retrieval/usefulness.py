"""Memories' usefulness, read from the log and kept. A tenant that gives no feedback pays almost nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from cachetools import LRUCache

from fleetmem_bus.log import Log, decode
from fleetmem_bus.scan import scan
from fleetmem_contracts.events.usefulness import Usefulness

_TENANTS_KEPT = 1_000
_STALE_EVENTS = 20_000
"""After so many, it is cheaper to start again than to look through them."""


@dataclass
class Ratings:
    """Of one tenant, as of `seen` or later."""

    log: Log
    tenant: str
    seen: int
    known: dict[str, tuple[int, float] | None]
    """Every memory that has feedback: the event and the value, or None if it has not been read yet."""

    async def of(self, ids: Iterable[str]) -> dict[str, float]:
        rated = [identity for identity in ids if identity in self.known]
        unread = [Usefulness.subject(self.tenant, each) for each in rated if self.known[each] is None]
        for stored in await self.log.each(Usefulness, unread):
            self.note(stored.seq, stored.state)
        return {identity: held[1] for identity in rated if (held := self.known[identity])}

    def note(self, seq: int, state: Usefulness) -> None:
        self.known[state.memory] = max((seq, state.value), self.known.get(state.memory) or (0, 0.0))


class RatingsCache:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._tenants: LRUCache[str, Ratings] = LRUCache(_TENANTS_KEPT)

    async def current(self, tenant: str, head: int) -> Ratings:
        """With all feedback up to the sequence `head`."""
        pattern, ratings = Usefulness.subject(tenant, "*"), self._tenants.get(tenant)
        if ratings is None or head - ratings.seen > _STALE_EVENTS:
            names = await self._log.stream.subjects(pattern)
            ratings = Ratings(
                self._log, tenant, head, dict.fromkeys(name.rpartition(".")[2] for name in names)
            )
        async for record in scan(self._log.stream, pattern, ratings.seen, head):
            ratings.note(record.seq, decode(Usefulness, record).state)
        ratings.seen = max(ratings.seen, head)
        self._tenants[tenant] = ratings
        return ratings
