"""Quarantines a stored memory, or gives it a redacted successor and erases it."""

from functools import partial

from fleetmem_bus.memories import Memories
from fleetmem_bus.rules import rulebook
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.ids import memory_id, text_id
from fleetmem_ingest.domain import drafts, successors
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.erasure.hiding import Job, planned
from fleetmem_ingest.journal import Journal, retrying
from fleetmem_ingest.rejections import set_rule
from fleetmem_ingest.sweep.examination import Case, Examiner


class Remedy:
    def __init__(self, examiner: Examiner, journal: Journal) -> None:
        self._examiner = examiner
        self._runtime = examiner.runtime
        self._tenant = examiner.tenant
        self._journal = journal
        self._memories = Memories(examiner.runtime.log)

    async def apply(self, identity: str) -> str | None:
        """Returns its successor, if it gets one."""
        written: list[str] = []
        successor = await retrying(partial(self._attempt, identity, written))
        for other in set(written) - {successor}:
            # The original was erased or changed meanwhile. If that was another sweep, it may have named this one.
            old = (await self._memories.load(self._tenant, identity)).memory
            if old is None or old.superseded_by != other:
                await self._erase(other)
        return successor

    async def _attempt(self, identity: str, written: list[str]) -> str | None:
        subject = Memory.subject(self._tenant, identity)
        if (case := await self._examiner.case(subject)) is None:
            return None
        old = case.loaded.memory
        if old and not case.redact:
            change = Change("quarantined", drafts.doubted(old, case.quarantine))
            await self._journal.append(subject, change, case.loaded.seq)
            return None
        successor = await self._succeed(case, old, written) if old else None
        await self._erase(identity)
        return successor

    async def _succeed(self, case: Case, old: Memory, written: list[str]) -> str:
        """As in a revision, the append on the old memory is the commit: a forget that came first is not lost."""
        assert case.present is not None
        new = drafts.doubted(successors.redacted(old, case.present), case.quarantine)
        identity, last_seq = await self._place(old, new)
        new, subject = new.replace(id=identity), Memory.subject(self._tenant, identity)
        await self._carry_rejections(old, new)
        if old.superseded_by != identity:
            for source in new.sources:
                await self._journal.note_derivation(self._tenant, source, new)
            # Should another sweep commit first, this one is passed over for the event before it.
            state = new if new.is_forgotten else new.replace(status="pending", earlier=last_seq)
            await self._journal.append(subject, Change("recorded", state), last_seq)
            written.append(identity)
            change = Change("superseded", old.replace(superseded_by=identity, valid_until=old.valid_from))
            await self._journal.append(Memory.subject(self._tenant, old.id), change, case.loaded.seq)
        await self._link(old, identity)
        return identity

    async def _place(self, old: Memory, new: Memory) -> tuple[str, int]:
        """The id that its text would get, so that writing it again is a duplicate, unless that one is taken."""
        name = partial(
            memory_id, self._runtime.hasher, old.space.id, old.kind, new.text.about, new.text.content
        )
        identity = name(old.id if old.kind == "message" else "")
        last = await self._runtime.log.last(Memory, Memory.subject(self._tenant, identity))
        if last and last.state.supersedes != old.id and old.superseded_by != identity:
            identity = name(f"redacted {old.id} {old.body_seq}")
            last = await self._runtime.log.last(Memory, Memory.subject(self._tenant, identity))
        return identity, last.seq if last else 0

    async def _carry_rejections(self, old: Memory, new: Memory) -> None:
        """Or redaction would bring back what a reviewer has ruled out."""
        hasher, book = self._runtime.hasher, await rulebook(self._runtime.log, self._tenant)
        for rule in book.rejections_of(hasher, old):
            carried = rule.replace(text=text_id(hasher, self._tenant, new.wording))
            if rule.memory == old.id:
                await set_rule(self._journal, self._tenant, carried.replace(memory=new.id), imposed=True)
            elif carried.key not in book.rules:
                await set_rule(self._journal, self._tenant, carried, imposed=True)

    async def _link(self, old: Memory, identity: str) -> None:
        """Makes the successor stand alone, and in the old one's place in its line of revisions."""
        new = await self._amend(identity, "confirmed", supersedes=old.supersedes or old.id)
        if new and new.superseded_by:
            await self._amend(new.superseded_by, "confirmed", supersedes=identity)
        before = (await self._memories.load(self._tenant, old.supersedes or "")).memory
        if before and before.superseded_by == old.id:
            await self._amend(before.id, "superseded", superseded_by=identity)

    async def _amend(self, identity: str, verb: str, **links: str) -> Memory | None:
        loaded = await self._memories.load(self._tenant, identity)
        if (memory := loaded.memory) and loaded.stored and memory.status != "erased":
            amended = memory.replace(**links)
            if amended != memory or loaded.stored.state.status == "pending":
                await self._journal.append(
                    Memory.subject(self._tenant, identity), Change(verb, amended), loaded.seq
                )
        return memory

    async def _erase(self, identity: str) -> None:
        erasure = await planned(self._runtime, self._journal.actor, memory=identity)
        await Job(self._runtime, self._journal, self._tenant, erasure).start()
