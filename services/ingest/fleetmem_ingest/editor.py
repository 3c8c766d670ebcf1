"""Changes memories that exist, for one request."""

import asyncio
from collections.abc import Callable
from typing import Any

from fleetmem_bus.memories import Loaded, Memories
from fleetmem_contracts.events.memories import Link, Memory, Status
from fleetmem_ingest.claims import Claimant
from fleetmem_ingest.domain import branches, links, memories
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal, now, retrying
from fleetmem_ingest.shadows import Shadows
from fleetmem_runtime.operations import Request
from fleetmem_runtime.reach import Reach, unknown_memory
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.standing import Standing, Standings

Decide = Callable[[Memory], Change[Memory] | None]


class Editor:
    def __init__(self, runtime: Runtime, request: Request[Any]) -> None:
        self._runtime = runtime
        self._request = request
        self.caller = request.caller
        self.memories = Memories(runtime.log)
        self.journal = Journal.of(runtime.log, request)
        self.reach = Reach(runtime, request.caller)
        self.shadows = Shadows(self.journal, self.reach, request.caller)
        self.claimant = Claimant.of(self.journal, runtime.hasher, request.caller, request.arguments)

    async def find(self, identity: str, *, judging: bool = False) -> Memory:
        """A memory in the caller's reach. To judge it takes write access, or a reviewer, who reaches the tenant."""
        memory = (await self._load(identity)).memory
        if memory and judging and self.caller.has("reviewer"):
            return memory
        if memory is None or not await self.reach.includes(memory.space):
            raise unknown_memory()
        if judging and memory.status != "erased":
            await self.reach.space(memory.space.name, writing=True)
        return memory

    async def standing(self, memory: Memory) -> Standing:
        return await Standings(self._runtime, self.caller.tenant).of(memory)

    async def status(self, memory: Memory) -> Status:
        return await self.memories.status(self.caller.tenant, memory, now())

    async def retract(self, memory: Memory, reason: str | None, branch: str | None) -> Memory:
        """In a branch that inherits it, it is only hidden there."""
        if heir := await self.shadows.heir(memory, branch):
            await self.shadows.change(heir, memory.id, branches.hide)
            return memory.replace(status="retracted")
        await self.find(memory.id, judging=True)
        return await self.change(memory.id, lambda it: memories.retract(it, self.caller, reason))

    async def link(self, link: Link) -> None:
        for end in (link.target, link.source):
            await self.change(end, lambda it: links.add(it, link), claiming=False)

    async def is_first_try(self, memory: Memory) -> bool:
        """For a change made elsewhere. False for a retry that comes after the text was written again."""

        async def attempt() -> bool:
            if claim := await self.claimant.earlier():
                return memory.body_seq <= claim.at
            await self.claimant.claim(memory.body_seq, writes=True)
            return True

        return await retrying(attempt)

    async def change(self, identity: str, decide: Decide, *, claiming: bool = True) -> Memory:
        """Changes a memory that `find` gave, and returns its resulting state."""
        claimant = self.claimant if claiming else Claimant(self.journal)

        async def attempt() -> Memory:
            loaded, claim = await asyncio.gather(self._load(identity), claimant.earlier())
            if loaded.memory is None:
                raise unknown_memory()
            if claim and (not claim.writes or await self._was_made(loaded, claim.at, decide)):
                return loaded.memory
            change = decide(loaded.memory)
            if claim is None:
                await claimant.claim(loaded.seq, change is not None)
            if change is None:
                return loaded.memory
            await self.journal.append(Memory.subject(self.caller.tenant, identity), change, loaded.seq)
            return change.state

        return await retrying(attempt)

    async def _was_made(self, loaded: Loaded, at: int, decide: Decide) -> bool:
        """Whether the change that was claimed at `at` is among the events since. It may have been undone."""
        async for stored in self._runtime.log.back_from(loaded.stored):
            if stored.seq <= at:
                break
            if stored.state.status == "erased" or decide(stored.state) is None:
                return True
        return False

    async def _load(self, identity: str) -> Loaded:
        return await self.memories.load(self.caller.tenant, identity)
