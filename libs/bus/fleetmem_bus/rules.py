"""A tenant's rules in force. One read shows that the copy in this process is current."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from cachetools import LRUCache

from fleetmem_bus.log import Log
from fleetmem_contracts import subjects
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.ids import text_id

_TENANTS_KEPT = 1_000


@dataclass(frozen=True)
class Rulebook:
    tenant: str
    seq: int = 0
    rules: dict[tuple[str | None, ...], Rule] = field(default_factory=dict)

    @property
    def subject(self) -> str:
        return subjects.aggregate(Rule.aggregate, self.tenant)

    def rejections_of(self, hasher: Hasher, memory: Memory) -> list[Rule]:
        """The rules that refuse its text where it lives."""
        if not self.rules or memory.body is None:
            return []
        text = text_id(hasher, self.tenant, memory.wording)
        keys = (Rule(text=text, space=space).key for space in (memory.space.scope, None))
        return [rule for key in keys if (rule := self.rules.get(key))]

    def rejections_in(self, space: str) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.text and rule.space in (space, None)]

    def doubts(self, hasher: Hasher, memory: Memory) -> bool:
        """Whether a reviewer has quarantined its text where it lives."""
        return bool(self.rules) and doubt_of(hasher, self.tenant, memory).key in self.rules

    def hold_on(self, principal: str) -> datetime | None:
        rule = self.rules.get(Rule(principal=principal).key) if self.rules else None
        return rule.since if rule else None

    def holds(self, memory: Memory) -> bool:
        """Whether its author is quarantined. A reviewer's verdict on this very memory outweighs that."""
        since = self.hold_on(memory.author)
        return since is not None and since <= memory.recorded_at and memory.cleared_of != since


def doubt_of(hasher: Hasher, tenant: str, memory: Memory) -> Rule:
    return Rule(doubted=text_id(hasher, tenant, memory.wording), space=memory.space.scope)


async def rulebook(log: Log, tenant: str) -> Rulebook:
    kept = _kept(log)
    known = kept.get(tenant, Rulebook(tenant))
    last = await log.last(Rule, known.subject)
    if last is None or last.seq <= known.seq:
        return known
    news = []
    async for stored in log.back_from(last):
        if stored.seq <= known.seq:
            break
        news.append(stored)
    rules = dict(known.rules)
    for stored in reversed(news):
        if stored.event.verb == "imposed":
            rules[stored.state.key] = stored.state
        else:
            rules.pop(stored.state.key, None)
    kept[tenant] = current = Rulebook(tenant, last.seq, rules)
    return current


@cache
def _kept(_: Log) -> LRUCache[str, Rulebook]:
    return LRUCache(_TENANTS_KEPT)
