"""Writes memories, for one request. Whatever stores or changes a memory does it through here."""

import asyncio
import secrets
from dataclasses import dataclass
from functools import partial

from fleetmem_bus.rules import Rulebook, rulebook
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rooms import Room
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import memory_id
from fleetmem_contracts.operations.writing import Remember, Remembered
from fleetmem_ingest.comparisons import near_matches
from fleetmem_ingest.domain import branches, drafts, memories
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.editor import Decide, Editor
from fleetmem_ingest.journal import now, retrying
from fleetmem_ingest.rejections import refuse_if_rejected, resembles_rejected
from fleetmem_ingest.shadows import Heir


@dataclass(frozen=True, slots=True)
class _Write:
    """A memory to record, with the memory that it supersedes."""

    draft: Memory
    old: Memory | None
    reason: str | None
    heir: Heir | None
    """The branch that inherits `old`, and in which alone it is superseded."""


class Writer(Editor):
    async def remember(
        self,
        given: Remember,
        reason: str | None = None,
        *,
        similar: float | None = None,
        into: Space | None = None,
    ) -> Remembered:
        """`similar`: also look for near matches meanwhile, and wait this many seconds longer for them.

        `into`: an annex, which no name leads to. Whoever passes it has checked that the caller may write there.
        """
        old = await self.find(given.supersedes) if given.supersedes else None
        if old:
            memories.check_revisable(old)
        name = given.space
        if old and not name and not await self.shadows.heir(old, None):
            name = old.space.name
        space = into or await self.reach.space(name, writing=True)
        identity = self.identity(given, space)
        draft = drafts.doubted(
            drafts.draft(identity, space, self.caller, given, now()), self._request.quarantine
        )
        await asyncio.gather(*map(self.find, set(draft.sources) - set(old.sources if old else ())))
        looking = None
        if similar is not None and not old and given.kind != "message":
            looking = asyncio.create_task(near_matches(self._runtime, self.caller, draft))
        try:
            memory, stored, book = await self._store(draft, old, reason)
            if looking and stored:
                await asyncio.wait([looking], timeout=similar)
        finally:
            is_late = looking is None or looking.cancel()
        return Remembered(
            id=identity,
            status="stored" if stored else "duplicate",
            trust="quarantined" if book.holds(memory) else memory.trust,
            redactions=self._request.redactions,
            ignored=[] if stored else drafts.ignored(given, draft, memory),
            similar=looking.result() if looking and not is_late else None,
        )

    async def store(self, draft: Memory, old: Memory | None) -> bool:
        """For a copy of what is stored, and so screened, already. Returns whether it was new."""
        return (await self._store(draft, old, None))[1]

    def identity(self, given: Remember, space: Space) -> str:
        """The id that `remember` gives it. A turn without an idempotency key gets a new one each time."""
        return memory_id(
            self._runtime.hasher, space.id, given.kind, given.about, given.content, self._turn(given, space)
        )

    async def _store(
        self, draft: Memory, old: Memory | None, reason: str | None
    ) -> tuple[Memory, bool, Rulebook]:
        heir = await self.shadows.heir_in(draft.space, old) if old else None
        if old and not heir:
            await self.reach.space(old.space.name, writing=True)
            memories.check_same_readers(old, draft)
        return await retrying(partial(self._record, _Write(draft, old, reason, heir)))

    async def _record(self, write: _Write) -> tuple[Memory, bool, Rulebook]:
        runtime, draft = self._runtime, write.draft
        loaded, claim, (book, needs_review) = await asyncio.gather(
            self._load(draft.id), self.claimant.earlier(), self._setting(draft.space)
        )
        present = loaded.memory
        if present and claim and (not claim.writes or present.body_seq > claim.at):
            if present.supersedes:
                await self._confirm(present)
            return present, False, book
        await refuse_if_rejected(runtime, book, draft)
        if present and write.old and write.old.superseded_by == draft.id:
            # This very revision was made before. What has become of the successor since then stands.
            await self._confirm(present)
            return present, False, book
        if write.old and not write.heir:
            # Refuse now what the commit would refuse, so that only a lost race leaves an orphan.
            self._superseding(write)(write.old)
        draft = drafts.doubted(draft, "room" if needs_review else None)
        draft = drafts.doubted(draft, "reviewer" if book.doubts(runtime.hasher, draft) else None)
        before = present
        if present and present.sources and not present.is_forgotten and (await self.standing(present)).gone:
            # It went with a source. As a duplicate, this write would be acknowledged and never served.
            before = present.replace(status="retracted")
        change = memories.record(before, loaded.stored.seq if loaded.stored else 0, draft)
        if claim is None:
            await self.claimant.claim(loaded.seq, change is not None or write.old is not None)
        memory = await self._append(change.state, loaded.seq, book) if change else present
        assert memory is not None
        if write.old:
            if write.heir:
                await self.shadows.change(
                    write.heir, write.old.id, partial(branches.supersede, successor=draft.id)
                )
            else:
                await self.change(write.old.id, self._superseding(write), claiming=False)
            await self._confirm(memory)
        return memory, change is not None, book

    async def _setting(self, space: Space) -> tuple[Rulebook, bool]:
        """The rules in force, and whether what is written in the space waits for review."""
        shared: dict[str, tuple[Rulebook, bool]] = (
            {} if self._request.shared is None else self._request.shared
        )
        if space.id not in shared:
            shared[space.id] = await asyncio.gather(
                rulebook(self._runtime.log, self.caller.tenant), self.open(space)
            )
        return shared[space.id]

    async def _append(self, memory: Memory, expected: int, book: Rulebook) -> Memory:
        if await resembles_rejected(self._runtime, self.caller, book, memory):
            memory = drafts.doubted(memory, "like_rejected")
        await asyncio.gather(*(self._derive(source, memory) for source in memory.sources))
        change = Change("recorded", memory.replace(status="pending") if memory.supersedes else memory)
        # A merged copy keeps its original's `recorded_at`, but becomes known here only now.
        time = now() if memory.sources else memory.recorded_at
        seq = await self.journal.append(Memory.subject(self.caller.tenant, memory.id), change, expected, time)
        return memory.replace(body_seq=seq)

    async def _derive(self, source: str, memory: Memory) -> None:
        """The edge goes first. So either an erasure of the source finds the edge, or this finds the erasure."""
        await self.journal.note_derivation(self.caller.tenant, source, memory)
        present = (await self._load(source)).memory
        if present is None or present.takes_along(memory):
            raise FleetmemError(
                "conflict", f"sources: {source} was forgotten, so nothing is derived from it."
            )

    def _superseding(self, write: _Write) -> Decide:
        draft = write.draft
        return lambda old: memories.supersede(old, self.caller, draft.id, draft.valid_from, write.reason)

    async def _confirm(self, successor: Memory) -> None:
        """Once its predecessor names it, a successor is made to stand alone."""
        confirmed = Change("confirmed", successor)
        await self.journal.change(
            Memory,
            Memory.subject(self.caller.tenant, successor.id),
            lambda last: confirmed if last and last.status == "pending" else None,
        )

    async def open(self, space: Space) -> bool:
        """Makes sure that it exists. Returns whether what is written there waits for review."""
        tenant = self.caller.tenant
        if space.annex:
            room = space.annex.room and await self._runtime.log.last(
                Room, Room.subject(tenant, space.annex.room)
            )
            return bool(room and room.state.review)
        if space.owner is None:
            return (
                await self.journal.ensure(
                    Room.subject(tenant, space.id), Change("created", Room(space=space))
                )
            ).review
        opened = Change("opened", space)
        await self.journal.change(
            Space, space.subject(tenant), lambda last: None if last and last.name else opened
        )
        return False

    def _turn(self, given: Remember, space: Space) -> str:
        """Turns are not told apart by their text, nor is anything in an annex."""
        if given.kind != "message" and not space.annex:
            return ""
        return given.supersedes or self.claimant.subject or secrets.token_hex(16)
