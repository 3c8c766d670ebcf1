"""Corrects memories and judges pairs, for one request: loads what `domain/corrections.py` decides on."""

from functools import partial

from fleetmem_contracts.chat_model import MODEL
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap, Relationship, Verdict
from fleetmem_contracts.events.spaces import Space
from fleetmem_ingest.domain import corrections
from fleetmem_ingest.domain.corrections import Carried, Case, Outcome, Side
from fleetmem_ingest.domain.plans import Append, Plan
from fleetmem_ingest.domain.recording import Found, Recorded, Write
from fleetmem_ingest.idempotency import earlier_claim
from fleetmem_ingest.writer import Writer
from fleetmem_store.corrections import as_corrected, judge_in
from fleetmem_store.domain.judging import Judge
from fleetmem_store.effective_trust import effective_trust
from fleetmem_store.overlaps import pairs_at, pairs_of
from fleetmem_store.reach import unknown_memory
from fleetmem_store.rules import policy_of, rulebook


class Corrector(Writer):
    async def rule_on(self, older: str, newer: str, says: Relationship, reason: str | None = None) -> Outcome:
        """On two memories that `find` gave for judging."""

        async def planner() -> Plan[Outcome]:
            case, claim = await self._case(older, newer), await earlier_claim(self.log, self.key)
            if claim and case.older.memory.superseded_by != newer and await self._led(older, newer, claim.at):
                # It was made before, and has been undone since.
                return Plan("corrected")
            plan = corrections.rule_on(case, self._verdict(says), reason)
            return Plan(plan.result, [*self.key.claiming(claim, case.older.seq, writes=True), *plan.steps])

        return await self.executor.run(planner)

    async def carry_over(self, older: str, newer: str, says: Relationship) -> Carried:
        """For an import, on two memories that `find` gave for judging."""

        async def planner() -> Plan[Carried]:
            latest = await self.log.last(Overlap, Overlap.subject(self.log.tenant, older, newer))
            history = [stored.event async for stored in self.log.back_from(latest)]
            return corrections.carry_over(await self._case(older, newer), self._verdict(says), history)

        return await self.executor.run(planner)

    async def reopen(self, older: str, newer: str) -> None:
        case = await self._case(older, newer)
        if case.older.memory.superseded_by == newer:
            raise FleetmemError("conflict", f"That is a correction. To undo it, call restore with {older}.")
        subject = Overlap.subject(self.log.tenant, older, newer)
        await self.executor.changes(Overlap, subject, partial(corrections.reopen, case=case))

    async def undo(self, identity: str, reason: str | None) -> Memory:
        """Makes a corrected memory active again. The pair is then settled, so that it is not offered anew."""

        async def planner() -> Plan[Memory]:
            loaded, claim = await self.memories.load(identity), await earlier_claim(self.log, self.key)
            if (old := loaded.memory) is None:
                raise unknown_memory()
            await self.check_successor(old)
            decide = partial(corrections.reinstate, caller=self.caller, reason=reason)
            is_done = claim is not None and await self._was_made(loaded, claim.at, decide)
            if is_done or (change := decide(old)) is None:
                return Plan(old)
            await self.check_state(loaded)
            takes_back = await self._was_written_only_for(old)
            return Plan(
                change.state,
                [
                    *self.key.claiming(claim, loaded.seq, writes=True),
                    *corrections.undo(
                        self.log.tenant, old, self._verdict("both"), reason, takes_back=takes_back
                    ),
                    Append(Memory.subject(self.log.tenant, identity), change, loaded.seq),
                ],
            )

        return await self.executor.run(planner)

    async def accept(self, approved: Memory) -> str | None:
        """Applies the proposal for which a memory was written, if that still waits. Returns what it replaced."""
        ends = (approved.corrects or "", approved.id)
        pair = (await pairs_at(self.log, [ends])).get(ends) if approved.corrects else None
        if pair is None or pair.proposal is None or pair.proposal.says != "replaces":
            return None
        case, now = await self._case(*ends), self.log.now()
        sides = (case.older, case.newer)
        if any(each.is_withheld or each.memory.status_at(now) != "active" for each in sides):
            return None
        return pair.older if await self.rule_on(*ends, "replaces") == "corrected" else None

    async def _decide(self, write: Write, found: Found) -> Plan[Recorded]:
        return corrections.rewrite(self.log.hasher, write, found, await self._judge(write.draft.space))

    def _verdict(self, says: Relationship) -> Verdict:
        return Verdict(says=says, judge=self.caller.principal, at=self.log.now())

    async def _judge(self, space: Space) -> Judge:
        return await judge_in(self.log, self.caller, space)

    async def _case(self, older: str, newer: str) -> Case:
        await self.memories.prefetch((older, newer))
        old, new = await self._side(older), await self._side(newer)
        may_apply = self.caller.principal != MODEL or (await policy_of(self.log)).model_verdicts == "apply"
        return Case(old, new, await rulebook(self.log), await self._judge(old.memory.space), may_apply)

    async def _side(self, identity: str) -> Side:
        loaded = await self.memories.load(identity)
        if loaded.memory is None:
            raise unknown_memory()
        memory = await as_corrected(self.log, loaded.memory)
        await self.check_successor(memory)
        is_withheld = (await effective_trust(self.log, loaded.memory)).withheld is not None
        return Side(memory, loaded.seq, is_withheld, loaded.memory)

    async def _led(self, older: str, newer: str, since: int) -> bool:
        async for stored in self.log.back_from((await self.memories.load(older)).stored):
            if stored.seq <= since or stored.state.superseded_by == newer:
                return stored.seq > since
        return False

    async def _was_written_only_for(self, old: Memory) -> bool:
        """Whether its successor has no other reason to stay: a reviewer's word, or other memories that it replaces."""
        new = (await self.memories.load(old.superseded_by or "")).memory
        if new is None or new.corrects != old.id or new.trust == "verified" or new.superseded_by:
            return False
        others = [pair.older for pair in (await pairs_of(self.log, [new.id]))[new.id] if pair.older != old.id]
        loaded = [(await self.memories.load(each)).memory for each in others]
        return not any(each and each.superseded_by == new.id for each in loaded)
