"""`correct`, and verdicts on overlaps."""

from dataclasses import replace
from functools import partial
from typing import Any

from fleetmem_contracts.chat_model import MODEL
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.branches import Shadow
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap, ends_of
from fleetmem_contracts.extraction import REPORT_VERDICTS, Verdicts
from fleetmem_contracts.operations.overlaps import (
    CORRECT,
    RESOLVE_OVERLAPS,
    Correct,
    Corrected,
    Resolution,
    Resolved,
    ResolvedOverlaps,
    ResolveOverlaps,
    Unresolved,
)
from fleetmem_ingest.branch_overrides import InheritingBranch, branch_meant, inheriting
from fleetmem_ingest.corrector import Corrector
from fleetmem_ingest.domain import branches, corrections, drafts, memories
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.idempotency import RequestKey
from fleetmem_ingest.near import Looking, looking_of
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.codec import is_outage
from fleetmem_store.effective_trust import effective_trust
from fleetmem_store.keys import check_key
from fleetmem_store.rules import rulebook


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(CORRECT, partial(correct, runtime, looking_of(CORRECT)), quarantines=True),
        Handler(RESOLVE_OVERLAPS, partial(resolve, runtime)),
        Handler(REPORT_VERDICTS, partial(report, runtime)),
    ]


async def correct(runtime: Runtime, looking: Looking | None, request: Request[Correct]) -> Corrected:
    corrector, given = Corrector(runtime, request), request.arguments
    old = await corrector.find(given.id, judging=request.caller.has("reviewer"))
    memories.check_revisable(old)
    if (await effective_trust(request.log, old)).withheld:
        # Its tags and metadata would carry over, and be served.
        raise FleetmemError("conflict", "That memory is withheld, and waits for a reviewer.")
    branch = await branch_meant(request.reach, old, given.branch)
    new = (
        await corrector.find(given.by, judging=not branch and request.caller.has("reviewer"))
        if given.by
        else None
    )
    if new and not (branch or given.branch) and (branch := await inheriting(request.reach, new.space, old)):
        # `near` in a branch shows what it inherits, and a branch's memory can replace that only there.
        await request.reach.space(branch.space.name, writing=True)
    if new and branch:
        return await _in_branch(corrector, branch, old, new)
    if not branch:
        await corrector.find(old.id, judging=True)
    if new:
        outcome = await corrector.rule_on(old.id, new.id, "replaces", given.reason)
        return Corrected(id=new.id, status="proposed" if outcome == "proposed" else "corrected")
    wanted = drafts.correction(old, given, request.caller, request.log.now())
    write = await corrector.prepare(wanted, given.reason, into=branch.space if branch else old.space, old=old)
    if write.draft.id == old.id:
        raise FleetmemError("invalid", "content: is what that memory says already.")
    # A reviewer corrects where it may not recall.
    recorded, looked = await corrector.record(
        replace(write, carries_over=True), looking if await request.reach.includes(old.space) else None
    )
    return Corrected(
        id=recorded.memory.id,
        status="proposed" if recorded.is_proposed else "corrected",
        redactions=request.redactions,
        **dict(looked) if looked else {},
    )


async def _in_branch(corrector: Corrector, branch: InheritingBranch, old: Memory, new: Memory) -> Corrected:
    if new.space.id != branch.space.id or new.status_at(corrector.log.now()) != "active":
        raise FleetmemError("invalid", "by: must be an active memory of the branch. Give content instead.")

    def replace_there(present: Shadow | None, memory: str) -> Change[Shadow] | None:
        return branches.supersede(present, memory, new.id)

    await corrector.override(branch, old.id, replace_there)
    # A merge finds by this what to replace in the parent.
    await corrector.executor.perform(memories.naming(old.id, new.id))
    return Corrected(id=new.id, status="corrected")


async def resolve(runtime: Runtime, request: Request[ResolveOverlaps]) -> ResolvedOverlaps:
    corrector = Corrector(runtime, request, RequestKey())
    results: list[Resolved | Unresolved] = []
    for given in request.arguments.verdicts:
        await check_key(request.log, request.caller)
        results.append(await _resolved(corrector, given, if_unsettled=request.arguments.if_unsettled))
    return ResolvedOverlaps(results=results)


async def report(runtime: Runtime, request: Request[Verdicts]) -> ResolvedOverlaps:
    """The chat model's. It is in no room, and has a writer's rights in all."""
    caller = request.caller.model_copy(update={"principal": MODEL})
    corrector = Corrector(runtime, replace(request, caller=caller), RequestKey())
    return ResolvedOverlaps(
        results=[await _resolved(corrector, each, by_model=True) for each in request.arguments.verdicts]
    )


async def _resolved(
    corrector: Corrector, given: Resolution, *, by_model: bool = False, if_unsettled: bool = False
) -> Resolved | Unresolved:
    try:
        pair = await _find(corrector, given.id, by_model=by_model)
        if if_unsettled:
            corrections.check_unsettled(pair, await rulebook(corrector.log))
        if given.verdict == "open":
            await corrector.reopen(pair.older, pair.newer)
            return Resolved(id=pair.id, status="open")
        return Resolved(id=pair.id, status=await corrector.rule_on(pair.older, pair.newer, given.verdict))
    except FleetmemError as error:
        if is_outage(error):
            raise
        return Unresolved(id=given.id if ends_of(given.id) else "", error=error.problem)


async def _find(corrector: Corrector, identity: str, *, by_model: bool) -> Overlap:
    """A pair out of the caller's reach looks like an unknown one."""
    log, ends = corrector.log, ends_of(identity)
    stored = await log.last(Overlap, Overlap.subject(log.tenant, *ends)) if ends else None
    older = (await corrector.memories.load(stored.state.older)).memory if stored else None
    is_anywhere = by_model or corrector.caller.has("reviewer")
    if (
        stored is None
        or older is None
        or not (is_anywhere or await corrector.reach.includes(older.space))
        or not await _is_covered(corrector, stored.state)
    ):
        raise FleetmemError("not_found", "No overlap in your reach has that id. Take ids from list_overlaps.")
    if not by_model:
        await corrector.find(older.id, judging=True)
    return stored.state


async def _is_covered(corrector: Corrector, pair: Overlap) -> bool:
    ends = [(await corrector.memories.load(each)).memory for each in (pair.older, pair.newer)]
    return all(corrector.reach.covers(each) for each in ends if each)
