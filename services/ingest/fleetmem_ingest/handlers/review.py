"""A reviewer's verdicts, on a memory or on all that a principal writes."""

from functools import partial
from typing import Any

from fleetmem_bus.rules import doubt_of, rulebook
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.operations import review
from fleetmem_contracts.operations.review import (
    PrincipalStanding,
    QuarantinePrincipal,
    ReleasePrincipal,
    Review,
    Reviewed,
)
from fleetmem_ingest.domain import trust
from fleetmem_ingest.journal import Journal
from fleetmem_ingest.rejections import reject, set_rule
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(review.REVIEW, partial(judge, runtime)),
        Handler(review.QUARANTINE_PRINCIPAL, partial(quarantine_principal, runtime)),
        Handler(review.RELEASE_PRINCIPAL, partial(release_principal, runtime)),
    ]


async def judge(runtime: Runtime, request: Request[Review]) -> Reviewed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    if given.whole_tenant and given.verdict != "reject":
        raise FleetmemError("invalid", "whole_tenant: goes only with the verdict reject.")
    memory = await writer.find(given.id, judging=True)
    if given.verdict == "reject":
        memory = await reject(runtime, writer, given.id, given.reason, whole_tenant=given.whole_tenant)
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
    return Reviewed(id=memory.id, status=await writer.status(memory), trust=standing.trust)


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
