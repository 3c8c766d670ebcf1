"""Changes to an inherited memory, which a branch makes without touching it."""

from collections.abc import Callable
from dataclasses import dataclass

from fleetmem_bus.branches import branch_at
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.branches import Branch, Shadow
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal
from fleetmem_runtime.reach import Reach


@dataclass(frozen=True, slots=True)
class Heir:
    space: Space
    branch: Branch


@dataclass(frozen=True, slots=True)
class Shadows:
    journal: Journal
    reach: Reach
    caller: Caller

    async def heir(self, memory: Memory, name: str | None) -> Heir | None:
        """The branch in which a change is meant: the named one, or the default space if it inherits the memory."""
        space = self.reach.named(name)
        if heir := await self.heir_in(space, memory):
            await self.reach.space(name, writing=True)
        elif name is not None and space.id != memory.space.id:
            raise FleetmemError("invalid", "branch: must be a branch of yours that inherits that memory.")
        return heir

    async def heir_in(self, space: Space, memory: Memory) -> Heir | None:
        if space.id == memory.space.id or not await self.reach.includes(space):
            return None
        branch = await branch_at(self.journal.log, self.caller.tenant, space)
        return Heir(space, branch) if branch and branch.ancestor(memory.space.id) else None

    async def change(
        self, heir: Heir, memory: str, decide: Callable[[Shadow | None, str], Change[Shadow] | None]
    ) -> None:
        subject = Shadow.subject(self.caller.tenant, heir.branch.fork, memory)
        await self.journal.change(Shadow, subject, lambda present: decide(present, memory))
