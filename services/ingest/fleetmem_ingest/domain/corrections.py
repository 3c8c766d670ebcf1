"""Corrections and other verdicts on a pair: those that apply, those that are only proposed, and undoing them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.chat_model import MODEL
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import Event
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap, Verdict
from fleetmem_contracts.hashing import Hasher
from fleetmem_ingest.domain import memories, recording
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.plans import Amend, Append, Plan, Step, amend_memory, ensure
from fleetmem_ingest.domain.recording import Found, Recorded, Write
from fleetmem_store.domain.judging import Judge, can_overlap, in_force
from fleetmem_store.domain.rulebook import Rulebook

Outcome = Literal["corrected", "grouped", "kept", "proposed", "open"]
Carried = Literal["judged", "proposed", "unchanged", "quarantined"]


@dataclass(frozen=True, slots=True)
class Side:
    """One memory of a pair, as its corrections leave it."""

    memory: Memory
    seq: int
    is_withheld: bool
    stored: Memory
    """As the log has it, with a correction that no longer counts."""


@dataclass(frozen=True, slots=True)
class Case:
    """All that a verdict depends on."""

    older: Side
    newer: Side
    book: Rulebook
    judge: Judge
    may_apply: bool = True
    """False for a judge whose every verdict is a proposal."""


def rule_on(case: Case, verdict: Verdict, reason: str | None = None) -> Plan[Outcome]:
    old, new = case.older.memory, case.newer.memory
    if verdict.says == "replaces" and old.superseded_by == new.id:
        return Plan("corrected", [memories.naming(old.id, new.id)])
    _check_pair(case, verdict)
    return _ruling(case, verdict, reason)


def carry_over(case: Case, verdict: Verdict, history: Sequence[Event[Overlap]]) -> Plan[Carried]:
    """An imported `same` or `both`. It may be older than a supersession, so neither memory need be active.

    `history` is the pair's, newest first. What anyone has said of it here stands, an undoing too.
    """
    old, new = case.older.memory, case.newer.memory
    if old.space.id != new.space.id:
        raise FleetmemError("invalid", "newer: must be in the same space.")
    if old.id == new.id or old.is_forgotten or new.is_forgotten:
        return Plan("unchanged")
    if not (can_overlap(old) and can_overlap(new)):
        raise FleetmemError("invalid", "Turns, handoffs, passages, mail, tasks and skills make no pairs.")
    by_rule = history[0].data.verdict if history else None
    if any(event.verb != "found" for event in history) or (by_rule and by_rule.says == verdict.says):
        return Plan("unchanged")
    if case.older.is_withheld or case.newer.is_withheld:
        return Plan("quarantined")
    plan = _ruling(case, verdict, None)
    return Plan("proposed" if plan.result == "proposed" else "judged", plan.steps)


def _ruling(case: Case, verdict: Verdict, reason: str | None) -> Plan[Outcome]:
    old, new, book = case.older.memory, case.newer.memory, case.book
    is_trusted = case.may_apply and not book.distrusts(verdict.judge, verdict.at)
    if not (is_trusted and not case.newer.is_withheld and case.judge.decides(verdict.says, old, new)):
        return Plan("proposed", _proposing(book, old, new, verdict, reason))
    if verdict.says != "replaces":
        steps = [mirroring(book.tenant, old.id, new.id)] if verdict.says == "same" else []
        settling = _changing(book.tenant, old.id, new.id, partial(_settle, verdict))
        return Plan("grouped" if steps else "kept", [*steps, settling])
    change = memories.correct(old, verdict.judge, new, verdict.at, reason)
    return Plan(
        "corrected",
        [
            mirroring(book.tenant, old.id, new.id),
            # Each of the two is written on a condition, so corrections that race cannot close a circle.
            Append(Memory.subject(book.tenant, new.id), Change("linked", case.newer.stored), case.newer.seq),
            Append(Memory.subject(book.tenant, old.id), change, case.older.seq),
            memories.naming(old.id, new.id),
        ],
    )


def rewrite(hasher: Hasher, write: Write, found: Found, judge: Judge) -> Plan[Recorded]:
    """Records new text for an old memory. It supersedes that only if the judge may decide so."""
    old, draft = found.old, write.draft
    if old is None or write.fork or draft.id in (old.id, old.superseded_by):
        return recording.plan(hasher, write, found)
    memories.check_replaceable(old)
    alone = recording.plan(
        hasher, replace(write, draft=draft.replace(supersedes=None)), replace(found, old=None)
    )
    if judge.may_replace(old) and alone.result.trust != "quarantined":
        return recording.plan(hasher, write, found)
    verdict = Verdict(says="replaces", judge=write.caller.principal, at=found.now)
    return Plan(
        replace(alone.result, is_proposed=True),
        [
            # It holds some of the old memory, so an erasure of that must find it.
            *recording.noting_revision(found.book.tenant, old, draft.id),
            *alone.steps,
            *_proposing(found.book, old, draft, verdict, write.reason),
        ],
    )


def undo(tenant: str, old: Memory, verdict: Verdict, reason: str | None, *, takes_back: bool) -> list[Step]:
    """What goes before `reinstate`, so that a retry still finds the correction.

    `takes_back`: the successor was written for this correction alone, and goes with it.
    """
    successor = old.superseded_by or ""

    def release(memory: Memory) -> Change[Memory] | None:
        if memory.is_forgotten or old.id not in (memory.supersedes, memory.corrects):
            return None
        freed = memory.replace(supersedes=None) if memory.supersedes == old.id else memory
        return memories.withdraw(freed, reason) if takes_back else Change("unlinked", freed)

    return [_changing(tenant, old.id, successor, partial(_settle, verdict)), amend_memory(successor, release)]


def reinstate(old: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    if old.correction is None or old.is_forgotten:
        return None
    check_undoing(caller, old.author, old.correction.judge)
    return Change("reinstated", old.uncorrected().replace(reason=reason))


def check_unsettled(pair: Overlap, book: Rulebook) -> None:
    counting = in_force(pair, book)
    if counting.verdict and not counting.proposal:
        said = counting.verdict
        raise FleetmemError("conflict", f"{said.judge} has settled that pair as `{said.says}` meanwhile.")


def check_undoing(caller: Caller, *concerned: str) -> None:
    if caller.principal not in concerned and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "Only the memory's author, the judge or a reviewer may undo that.")


def reopen(pair: Overlap | None, case: Case) -> Change[Overlap] | None:
    """A proposal is withdrawn first, and a verdict only when there is none."""
    said = (pair.proposal or pair.verdict) if pair else None
    if pair is None or said is None:
        return None
    concerned = [case.older.memory.author, said.judge]
    if said.says == "same":
        concerned.append(case.newer.memory.author)
    check_undoing(case.judge.caller, *concerned)
    return Change("reopened", pair.replace(proposal=None) if pair.proposal else pair.replace(verdict=None))


def mirroring(tenant: str, older: str, newer: str) -> Step:
    return ensure(
        Overlap.mirror_subject(tenant, older, newer), Change("mirrored", Overlap(older=older, newer=newer))
    )


def _check_pair(case: Case, verdict: Verdict) -> None:
    old, new = case.older.memory, case.newer.memory
    if old.id == new.id:
        raise FleetmemError("invalid", "by: must be another memory.")
    if old.space.id != new.space.id:
        raise FleetmemError("invalid", "by: must be in the same space. Give content instead.")
    memories.check_replaceable(old)
    memories.check_revisable(new)
    if case.older.is_withheld:
        raise FleetmemError("conflict", "That memory is withheld, and waits for a reviewer.")
    if (status := new.status_at(verdict.at)) != "active":
        raise FleetmemError("conflict", f"{new.id} is {status}. Read it, and use what is active now.")


def _proposing(book: Rulebook, old: Memory, new: Memory, verdict: Verdict, reason: str | None) -> list[Step]:
    def dispute(memory: Memory) -> Change[Memory] | None:
        is_due = not memory.is_forgotten and memory.reason != reason
        return Change("disputed", memory.replace(reason=reason)) if is_due else None

    steps = [_changing(book.tenant, old.id, new.id, partial(_propose, book, verdict))]
    # A reason is users' text, so it goes where erasure and the policy reach it.
    return [*steps, amend_memory(old.id, dispute)] if reason else steps


def _propose(book: Rulebook, verdict: Verdict, pair: Overlap) -> Change[Overlap] | None:
    counting = in_force(pair, book)
    waiting = counting.proposal
    if verdict.judge == MODEL and (waiting or counting.verdict):
        return None
    if waiting and waiting.says == verdict.says and waiting.judge != MODEL:
        return None
    if waiting and waiting.judge not in (verdict.judge, MODEL):
        raise FleetmemError(
            "conflict", f"{waiting.judge} has proposed `{waiting.says}`, which waits for a reviewer."
        )
    return Change("proposed", pair.replace(proposal=verdict))


def _settle(verdict: Verdict, pair: Overlap) -> Change[Overlap] | None:
    before = pair.verdict
    if before and (before.says, before.judge) == (verdict.says, verdict.judge) and not pair.proposal:
        return None
    return Change("judged", pair.replace(verdict=verdict, proposal=None))


def _changing(
    tenant: str, older: str, newer: str, decide: Callable[[Overlap], Change[Overlap] | None]
) -> Step:
    return Amend(
        Overlap,
        Overlap.subject(tenant, older, newer),
        lambda present: decide(present or Overlap(older=older, newer=newer)),
    )
