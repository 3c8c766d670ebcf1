"""Writes memories, for one request. Whatever stores or changes a memory does it through here."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fleetmem_bus.memories import Loaded, Memories
from fleetmem_contracts import subjects
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import memory_id
from fleetmem_contracts.operations.writing import Remember, Remembered
from fleetmem_ingest.claims import Claimant
from fleetmem_ingest.domain import drafts, memories
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal, now, retrying
from fleetmem_runtime.operations import Request
from fleetmem_runtime.reach import Reach, unknown_memory
from fleetmem_runtime.runtime import Runtime

Decide = Callable[[Memory], Change[Memory] | None]


@dataclass(frozen=True, slots=True)
class _Write:
    """A memory to record, with the memory that it supersedes."""

    draft: Memory
    old: Memory | None
    reason: str | None


class Writer:
    def __init__(self, runtime: Runtime, request: Request[Any]) -> None:
        self._runtime = runtime
        self._request = request
        self._caller = request.caller
        self._memories = Memories(runtime.log)
        self.journal = Journal(runtime.log, request.caller.principal, request.id)
        self.reach = Reach(runtime, request.caller)
        self._claimant = Claimant.of(self.journal, runtime.hasher, request.caller, request.arguments)

    async def find(self, identity: str, *, judging: bool = False) -> Memory:
        """A memory in the caller's reach. A reviewer who is `judging` reaches the whole tenant."""
        memory = (await self._load(identity)).memory
        if memory and ((judging and self._caller.has("reviewer")) or await self.reach.includes(memory.space)):
            return memory
        raise unknown_memory()

    async def remember(self, given: Remember, reason: str | None = None) -> Remembered:
        old = await self.find(given.supersedes) if given.supersedes else None
        space = await self.reach.space(
            old.space.name if old and not given.space else given.space, writing=True
        )
        identity = memory_id(
            self._runtime.hasher, space.id, given.kind, given.about, given.content, self._turn(given)
        )
        draft = drafts.draft(identity, space, self._caller, given, now())
        if self._request.quarantine:
            draft = draft.replace(trust="quarantined", doubt=self._request.quarantine)
        write = _Write(draft, old, reason)
        memory, stored = await retrying(lambda: self._record(write))
        return Remembered(
            id=identity,
            status="stored" if stored else "duplicate",
            trust=memory.trust,
            redactions=self._request.redactions,
            ignored=[] if stored else drafts.ignored(given, draft, memory),
        )

    async def change(self, identity: str, decide: Decide, *, claiming: bool = True) -> Memory:
        """Changes a memory that `find` gave, and returns its resulting state."""
        claimant = self._claimant if claiming else Claimant(self.journal)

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
            await self.journal.append(self._subject(identity), change, loaded.seq)
            return change.state

        return await retrying(attempt)

    async def _was_made(self, loaded: Loaded, at: int, decide: Decide) -> bool:
        """Whether the change that was claimed at `at` is among the events since. It may have been undone."""
        async for stored in self._runtime.log.back_from(loaded.stored):
            if stored.seq <= at:
                break
            if decide(stored.state) is None:
                return True
        return False

    async def _record(self, write: _Write) -> tuple[Memory, bool]:
        draft = write.draft
        loaded, claim, _ = await asyncio.gather(
            self._load(draft.id), self._claimant.earlier(), self._open(draft.space)
        )
        present = loaded.memory
        if present and claim and (not claim.writes or present.body_seq > claim.at):
            await self._confirm(present)
            return present, False
        if write.old:
            # Refuse now what the commit would refuse, so that only a lost race leaves an orphan.
            self._superseding(write)(write.old)
        change = memories.record(present, loaded.stored.seq if loaded.stored else 0, draft)
        if claim is None:
            await self._claimant.claim(loaded.seq, change is not None or write.old is not None)
        memory = await self._append(change.state, loaded.seq, draft.recorded_at) if change else present
        assert memory is not None
        if write.old:
            await self.change(write.old.id, self._superseding(write), claiming=False)
            await self._confirm(memory)
        return memory, change is not None

    async def _append(self, memory: Memory, expected: int, time: datetime) -> Memory:
        state = memory.replace(status="pending") if memory.supersedes else memory
        seq = await self.journal.append(self._subject(memory.id), Change("recorded", state), expected, time)
        return memory.replace(body_seq=seq)

    def _superseding(self, write: _Write) -> Decide:
        draft = write.draft
        return lambda old: memories.supersede(old, self._caller, draft.id, draft.valid_from, write.reason)

    async def _confirm(self, successor: Memory) -> None:
        """Once its predecessor names it, a successor is made to stand alone."""
        if successor.supersedes:
            confirmed = Change("confirmed", successor)
            await self.journal.change(
                Memory,
                self._subject(successor.id),
                lambda last: confirmed if last and last.status == "pending" else None,
            )

    async def _open(self, space: Space) -> None:
        subject = subjects.aggregate(Space.aggregate, self._caller.tenant, space.owner, space.id)
        await self.journal.ensure(subject, Change("opened", space))

    def _turn(self, given: Remember) -> str:
        """Turns are not told apart by their text."""
        if given.kind != "message":
            return ""
        return given.supersedes or self._claimant.subject or secrets.token_hex(16)

    async def _load(self, identity: str) -> Loaded:
        return await self._memories.load(self._caller.tenant, identity)

    def _subject(self, identity: str) -> str:
        subject = subjects.memory(self._caller.tenant, identity)
        assert subject is not None
        return subject
