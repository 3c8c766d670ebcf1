"""Forgetting in its three modes, restoring, and a reviewer's verdicts."""

from functools import partial
from typing import Any

from fleetmem_bus.rules import doubt_of, rulebook
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.ids import text_id
from fleetmem_contracts.operations import review, writing
from fleetmem_contracts.operations.review import (
    PrincipalStanding,
    QuarantinePrincipal,
    ReleasePrincipal,
    Review,
    Reviewed,
)
from fleetmem_contracts.operations.writing import Changed, Forget, Restore
from fleetmem_ingest.domain import branches, memories, trust
from fleetmem_ingest.erasure.hiding import Job, planned
from fleetmem_ingest.journal import Journal, now
from fleetmem_ingest.rejections import set_rule
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(writing.FORGET, partial(forget, runtime)),
        Handler(writing.RESTORE, partial(restore, runtime)),
        Handler(review.REVIEW, partial(judge, runtime)),
        Handler(review.QUARANTINE_PRINCIPAL, partial(quarantine_principal, runtime)),
        Handler(review.RELEASE_PRINCIPAL, partial(release_principal, runtime)),
    ]


async def forget(runtime: Runtime, request: Request[Forget]) -> Changed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    memory = await writer.find(given.id, judging=caller.has("reviewer"))
    if not given.confirm:
        raise FleetmemError("confirm_required", "Nothing was changed. Call again with confirm: true.")
    if given.mode == "retract":
        return await _changed(writer, await writer.retract(memory, given.reason, given.branch))
    if given.branch:
        raise FleetmemError("invalid", "branch: goes only with the mode retract.")
    memories.check_author(await writer.find(given.id, judging=True), caller)
    if given.mode == "reject":
        memory = await _reject(runtime, writer, request, whole_tenant=False)
    elif await writer.is_first_try(memory) and memory.status != "erased":
        job = Job(
            runtime, writer.journal, caller.tenant, await planned(runtime, caller.principal, memory=given.id)
        )
        await job.start()
        return Changed(id=memory.id, status="erasing", erasure_id=job.erasure.id)
    return await _changed(writer, memory)


async def restore(runtime: Runtime, request: Request[Restore]) -> Changed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    memory = await writer.find(given.id, judging=caller.has("reviewer"))
    if heir := await writer.shadows.heir(memory, given.branch):
        await writer.shadows.change(heir, memory.id, branches.lift)
        return await _changed(writer, memory)
    await writer.find(given.id, judging=True)
    book = await rulebook(runtime.log, caller.tenant)
    # By id as well, since an erased memory's text is not known.
    rules = {
        *book.rejections_of(runtime.hasher, memory),
        *(r for r in book.rules.values() if r.memory == memory.id),
    }
    if rules:
        memories.check_lifting(caller)
    if not (rules and memory.status == "erased"):
        memory = await writer.change(given.id, lambda it: memories.restore(it, caller, given.reason))
    for rule in rules if memory.trust != "rejected" else ():
        await set_rule(writer.journal, caller.tenant, rule, imposed=False)
    return await _changed(writer, memory)


async def judge(runtime: Runtime, request: Request[Review]) -> Reviewed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    if given.whole_tenant and given.verdict != "reject":
        raise FleetmemError("invalid", "whole_tenant: goes only with the verdict reject.")
    memory = await writer.find(given.id, judging=True)
    if given.verdict == "reject":
        memory = await _reject(runtime, writer, request, whole_tenant=given.whole_tenant)
    elif given.verdict == "quarantine":
        memory = await writer.change(given.id, lambda it: trust.quarantine(it, given.reason))
    else:
        hold = (await rulebook(runtime.log, caller.tenant)).hold_on(memory.author)
        decide = trust.approve if given.verdict == "approve" else trust.release
        memory = await writer.change(given.id, lambda it: decide(it, caller, given.reason, hold))
    if given.verdict != "reject" and memory.body:
        # Or its author could erase it, or change its kind, and write it again.
        doubt = doubt_of(runtime.hasher, caller.tenant, memory)
        await set_rule(writer.journal, caller.tenant, doubt, imposed=memory.trust == "quarantined")
    standing = await writer.standing(memory)
    return Reviewed(id=memory.id, status=(await _changed(writer, memory)).status, trust=standing.trust)


async def quarantine_principal(runtime: Runtime, request: Request[QuarantinePrincipal]) -> PrincipalStanding:
    given = request.arguments
    await _set_hold(runtime, request, Rule(principal=given.principal, since=given.since))
    return PrincipalStanding(principal=given.principal, quarantined_since=given.since)


async def release_principal(runtime: Runtime, request: Request[ReleasePrincipal]) -> PrincipalStanding:
    await _set_hold(runtime, request, Rule(principal=request.arguments.principal))
    return PrincipalStanding(principal=request.arguments.principal, quarantined_since=None)


async def _set_hold(runtime: Runtime, request: Request[Any], rule: Rule) -> None:
    caller = request.caller
    if rule.principal == caller.principal:
        raise FleetmemError("forbidden", "Nobody changes their own quarantine. Ask another reviewer.")
    journal = Journal.of(runtime.log, request)
    await set_rule(journal, caller.tenant, rule, imposed=rule.since is not None)


async def _reject(
    runtime: Runtime, writer: Writer, request: Request[Forget] | Request[Review], *, whole_tenant: bool
) -> Memory:
    caller, given = request.caller, request.arguments
    memory = await writer.change(given.id, lambda it: trust.reject(it, caller, given.reason))
    if memory.trust == "rejected":
        text = text_id(runtime.hasher, caller.tenant, memory.wording)
        rule = Rule(text=text, space=None if whole_tenant else memory.space.scope, memory=memory.id)
        await set_rule(writer.journal, caller.tenant, rule, imposed=True)
    return memory


async def _changed(writer: Writer, memory: Memory) -> Changed:
    status = await writer.memories.status(writer.caller.tenant, memory, now())
    return Changed(id=memory.id, status=status, erasure_id=memory.erasure)
