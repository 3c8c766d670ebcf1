"""How far a memory may be believed, given the tenant's rules and the memories that it was derived from."""

import asyncio
from dataclasses import dataclass

from fleetmem_bus.memories import Loaded, Memories
from fleetmem_bus.rules import Rulebook, rulebook
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.policies import Policy
from fleetmem_contracts.fields import Trust
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import policy_of

_LEAST_FIRST: tuple[Trust, ...] = ("rejected", "quarantined", "candidate", "asserted", "verified")


@dataclass(frozen=True, slots=True)
class Standing:
    trust: Trust
    withheld: str | None = None
    """The rule that keeps its text from agents."""
    gone: bool = False
    """It, or a source, was forgotten. Not even a reviewer is shown its text."""


class Standings:
    """For one request. It reads each memory, and the rules, once."""

    def __init__(self, runtime: Runtime, tenant: str) -> None:
        self._runtime = runtime
        self._tenant = tenant
        self._memories = Memories(runtime.log)
        self._loads: dict[str, asyncio.Task[Loaded]] = {}
        self._rules: asyncio.Task[Rulebook] | None = None
        self._policy: asyncio.Task[Policy] | None = None

    def load(self, identity: str) -> asyncio.Task[Loaded]:
        if identity not in self._loads:
            self._loads[identity] = asyncio.create_task(self._memories.load(self._tenant, identity))
        return self._loads[identity]

    def rules(self) -> asyncio.Task[Rulebook]:
        self._rules = self._rules or asyncio.create_task(rulebook(self._runtime.log, self._tenant))
        return self._rules

    async def of(self, memory: Memory) -> Standing:
        standing = await self._with_sources(memory)
        if standing.trust == "candidate" and not standing.withheld:
            self._policy = self._policy or asyncio.create_task(policy_of(self._runtime.log, self._tenant))
            if (await self._policy).withhold_candidates:
                return Standing("candidate", "candidate")
        return standing

    async def _with_sources(self, memory: Memory) -> Standing:
        rules = await self.rules()
        own = self._own(memory, rules)
        if own.gone or not memory.sources:
            return own
        trust, withheld, seen, level = own.trust, own.withheld, {memory.id}, set(memory.sources)
        while level:
            seen |= level
            sources = [loaded.memory for loaded in await asyncio.gather(*map(self.load, level))]
            for source in sources:
                if source is None or source.takes_along(memory):
                    return Standing(trust, "source", gone=True)
                theirs = self._own(source.replace(status="active"), rules)
                trust = min(trust, theirs.trust, key=_LEAST_FIRST.index)
                if theirs.gone:
                    return Standing(trust, "source", gone=True)
                withheld = withheld or (theirs.withheld and "source")
            level = {each for source in sources if source for each in source.sources} - seen
        return Standing(trust, withheld)

    def _own(self, memory: Memory, rules: Rulebook) -> Standing:
        if memory.is_forgotten:
            return Standing(
                memory.trust, "rejected" if memory.trust == "rejected" else "forgotten", gone=True
            )
        if rules.rejections_of(self._runtime.hasher, memory):
            return Standing("rejected", "rejected", gone=True)
        if memory.trust == "quarantined" or rules.holds(memory):
            return Standing("quarantined", "quarantined")
        return Standing(memory.trust)
