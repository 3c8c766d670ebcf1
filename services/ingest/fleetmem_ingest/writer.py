"""Stores memories, for one request: loads what `domain/recording.py` decides on, and runs its plan."""

import secrets
from dataclasses import replace

from fleetmem_contracts.bindings import another_subject
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rooms import Room
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import memory_id
from fleetmem_contracts.operations.writing import Looked, Remember, Remembered
from fleetmem_ingest.branch_overrides import branch_meant, inheriting
from fleetmem_ingest.comparisons import is_like_rejected
from fleetmem_ingest.domain import drafts, memories, recording
from fleetmem_ingest.domain.plans import Plan
from fleetmem_ingest.domain.recording import Found, Recorded, Write
from fleetmem_ingest.editor import Editor
from fleetmem_ingest.idempotency import earlier_claim
from fleetmem_ingest.meter import meter_of
from fleetmem_ingest.near import Looking
from fleetmem_store.corrections import as_corrected
from fleetmem_store.domain.judging import can_overlap
from fleetmem_store.domain.stored import ABSENT
from fleetmem_store.effective_trust import effective_trust, source_levels
from fleetmem_store.redactions import place_of
from fleetmem_store.rules import rulebook


class Writer(Editor):
    _has_guessed = False

    async def remember(
        self,
        given: Remember,
        *,
        looking: Looking | None = None,
        into: Space | None = None,
    ) -> Remembered:
        write = await self.prepare(given, into=into)
        recorded, looked = await self.record(write, looking if given.near else None)
        result = self.answer(given, write, recorded)
        if looked is None:
            return result
        similar = None if looked.near is None else [each.id for each in looked.near]
        return result.model_copy(update={**dict(looked), "similar": similar})

    async def record(self, write: Write, looking: Looking | None) -> tuple[Recorded, Looked | None]:
        """Looks for near matches meanwhile. A look that fails does not fail the write."""
        if looking is None or not can_overlap(write.draft):
            return await self.executor.run(lambda: self.plan(write)), None
        look = await looking.begin(self._runtime, self.reach, write.draft)
        try:
            recorded = await self.executor.run(lambda: self.plan(write))
            is_news = (self._is_new(recorded) or recorded.has_recurred) and recorded.trust != "quarantined"
            return recorded, await looking.finish(look, self.executor if is_news else None)
        finally:
            look.cancel()

    async def prepare(
        self,
        given: Remember,
        reason: str | None = None,
        *,
        into: Space | None = None,
        old: Memory | None = None,
    ) -> Write:
        """Checks that the caller may write it.

        `into`: an annex, which no name leads to; or the space of `old`, a memory that is being corrected.
        Whoever passes these has checked that the caller may write there.
        """
        is_correction = old is not None
        old = old or (await self.find(given.supersedes) if given.supersedes else None)
        if old:
            memories.check_revisable(old)
            await self.check_successor(old)
        name = given.space
        if old and not name and not await branch_meant(self.reach, old, None):
            name = old.space.name
        space = into or await self.reach.space(name, writing=True)
        identity = await place_of(self.log, self.identity(given, space), given.about, given.content)
        draft = drafts.draft(identity, space, self.caller, given, self.log.now())
        if sources := set(draft.sources) - set(old.sources if old else ()):
            await self.memories.prefetch(sources)
            for source in sources:
                await self.find(source)
            # An export may come from before there was a limit, and must arrive whole.
            if not getattr(given, "former_id", None):
                await self._check_depth(draft)
        draft = drafts.doubted(draft, self._request.quarantine)
        return await self._write(
            draft.replace(corrects=draft.supersedes) if is_correction else draft, old, reason
        )

    async def plan(self, write: Write) -> Plan[Recorded]:
        """For `Executor.run`. A handler may add steps of its own."""
        found = await self._load(write)
        write = recording.up_to_date(write, found.old)
        plan = await self._decide(write, found)
        if plan.result.is_new:
            await meter_of(self._runtime.store).admit(self.log, write.draft, found.target.seq)
        if (
            plan.result.is_new
            and found.book.rejections_in(write.draft.space.scope)
            and await is_like_rejected(self._runtime, self.reach, write.draft)
        ):
            return await self._decide(write, replace(found, like_rejected=True))
        return plan

    def answer(self, given: Remember, write: Write, recorded: Recorded) -> Remembered:
        memory, is_new = recorded.memory, self._is_new(recorded)
        return Remembered(
            id=memory.id,
            space=memory.space.name,
            status="stored" if is_new else "duplicate",
            trust=recorded.trust,
            redactions=self._request.redactions,
            ignored=[] if is_new else drafts.ignored(given, write.draft, memory),
        )

    async def store(self, draft: Memory, old: Memory | None) -> bool:
        """For a copy of what is stored, and so screened, already. Returns whether it was new."""
        write = await self._write(draft, old, None)
        return self._is_new(await self.executor.run(lambda: self.plan(write)))

    async def open(self, space: Space) -> None:
        async def planner() -> Plan[None]:
            return Plan(None, recording.opening(self.log.tenant, space, await self._home(space)))

        await self.executor.run(planner)

    def identity(self, given: Remember, space: Space) -> str:
        """The id that `remember` gives it. A turn without an idempotency key gets a new one each time."""
        turn = ""
        # Turns are not told apart by their text, nor is anything in an annex.
        if given.kind == "message" or space.annex:
            turn = given.supersedes or self.key.subject or secrets.token_hex(16)
        return memory_id(self.log.hasher, space.id, given.kind, given.about, given.content, turn)

    def subjects(self, given: Remember) -> list[str]:
        """Those that storing it will read, so that a batch can load them together."""
        if self.key.subject is None and given.kind == "message":
            return []
        target = Memory.subject(self.log.tenant, self.identity(given, self.reach.named(given.space)))
        return [target, self.key.subject] if self.key.subject else [target]

    async def _check_depth(self, draft: Memory) -> None:
        """Each read of a memory looks at all that it rests on. One that is stored already adds nothing to that."""
        present = (await self.memories.load(draft.id)).memory
        if present and present.sources == draft.sources:
            return
        depth, most = 0, self._request.limits.max_source_depth
        async for _ in source_levels(self.log, draft):
            if (depth := depth + 1) > most:
                raise FleetmemError(
                    "too_large",
                    f"sources: their own sources lead past the limit of {most:,} steps (FLEETMEM_MAX_SOURCE_DEPTH). "
                    "Name the original memories instead.",
                )

    async def _decide(self, write: Write, found: Found) -> Plan[Recorded]:
        return recording.plan(self.log.hasher, write, found)

    def _is_new(self, recorded: Recorded) -> bool:
        """Also where a plan went stale after this request had stored it."""
        return recorded.is_new or self.executor.has_appended(recorded.memory.body_seq)

    async def _write(self, draft: Memory, old: Memory | None, reason: str | None) -> Write:
        if not self.reach.covers(draft):
            raise another_subject()
        branch = await inheriting(self.reach, draft.space, old) if old else None
        if old and not branch and not draft.corrects:
            await self.reach.space(old.space.name, writing=True)
            memories.check_same_readers(old, draft)
        write = Write(self.caller, draft, self.key, reason, begun=self._begun)
        if not (old and branch):
            return write
        seen = await self.memories.known_at(await self.memories.load(old.id), branch.at)
        return replace(write, fork=branch.fork, inherited=seen.memory if seen else None)

    async def _load(self, write: Write) -> Found:
        log, draft = self.log, write.draft
        book, claim = await rulebook(log), await earlier_claim(log, write.key)
        rejections = book.rejections_of(log.hasher, draft)
        is_plain = not (
            write.key.subject or draft.supersedes or draft.sources or book.rejections_in(draft.space.scope)
        )
        if is_plain and not self._has_guessed and not await log.holds(Memory.subject(log.tenant, draft.id)):
            # Most text is new, and the append is conditional, so a wrong guess only costs a second attempt.
            target, self._has_guessed = ABSENT, True
        else:
            target = await self.memories.load(draft.id)
        present = target.memory
        is_derived = present is not None and bool(present.sources) and not present.is_forgotten
        stored = (await self.memories.load(draft.supersedes)).memory if draft.supersedes else None
        # A retry finds its own commit, whatever has become of the successor.
        is_settled = stored is None or (stored.superseded_by == draft.id and claim is not None)
        old = stored if stored is None or is_settled else await as_corrected(log, stored, book)
        rejected = (await self.memories.load(rejections[0].memory or "")).memory if rejections else None
        return Found(
            now=log.now(),
            target=target,
            old=old,
            lapsed=stored.correction if stored and old and not old.correction else None,
            claim=claim,
            book=book,
            home=await self._home(draft.space),
            went_with_source=bool(
                present and is_derived and (await effective_trust(log, present, book)).gone
            ),
            rejected=rejected if rejected and self.reach.covers(rejected) else None,
        )

    async def _home(self, space: Space) -> Room | Space | None:
        if space.owner is not None:
            own = await self.log.last(Space, space.subject(self.log.tenant))
            return own.state if own else None
        room = (
            await self.log.last(Room, Room.subject(self.log.tenant, space.scope)) if space.room_name else None
        )
        return room.state if room else None
