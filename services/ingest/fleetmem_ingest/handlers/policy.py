"""Reading, changing and applying a tenant's policy."""

from functools import partial
from typing import Any

from fleetmem_bus.log import Stored
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.policies import Policy
from fleetmem_contracts.fields import check_confirmed
from fleetmem_contracts.operations.policy import (
    APPLY_POLICY,
    GET_POLICY,
    PREVIEW_POLICY,
    SET_POLICY,
    ApplyPolicy,
    GetPolicy,
    PolicyView,
    PreviewPolicy,
    SetPolicy,
    Swept,
)
from fleetmem_ingest.domain import policies
from fleetmem_ingest.journal import Journal, retrying
from fleetmem_ingest.sweep.examination import Examiner
from fleetmem_ingest.sweep.pages import sweep
from fleetmem_ingest.sweep.remedy import Remedy
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import policy_of


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(GET_POLICY, partial(get_policy, runtime)),
        Handler(SET_POLICY, partial(set_policy, runtime)),
        Handler(PREVIEW_POLICY, partial(preview_policy, runtime)),
        Handler(APPLY_POLICY, partial(apply_policy, runtime)),
    ]


async def get_policy(runtime: Runtime, request: Request[GetPolicy]) -> PolicyView:
    version = request.arguments.version
    if version == 0:
        return _view(None)
    latest = await runtime.log.last(Policy, Policy.subject(request.caller.tenant))
    if version is None:
        return _view(latest)
    async for stored in runtime.log.back_from(latest):
        if stored.state.version == version:
            return _view(stored)
    raise FleetmemError("not_found", "The policy has no such version. Omit version for the present one.")


async def set_policy(runtime: Runtime, request: Request[SetPolicy]) -> PolicyView:
    log, subject = runtime.log, Policy.subject(request.caller.tenant)

    async def attempt() -> Stored[Policy] | None:
        stored = await log.last(Policy, subject)
        change = policies.set_policy(stored.state if stored else Policy(), request.arguments)
        if change is None:
            return stored
        journal = Journal.of(log, request)
        return await log.at(Policy, await journal.append(subject, change, stored.seq if stored else 0))

    return _view(await retrying(attempt))


async def preview_policy(runtime: Runtime, request: Request[PreviewPolicy]) -> Swept:
    tenant, given = request.caller.tenant, request.arguments
    policy = policies.amended(await policy_of(runtime.log, tenant), given)
    return await sweep(Examiner(runtime, tenant, policy), given, None)


async def apply_policy(runtime: Runtime, request: Request[ApplyPolicy]) -> Swept:
    tenant, given = request.caller.tenant, request.arguments
    check_confirmed(given.confirm)
    examiner = Examiner(runtime, tenant, await policy_of(runtime.log, tenant))
    return await sweep(examiner, given, Remedy(examiner, Journal.of(runtime.log, request)))


def _view(stored: Stored[Policy] | None) -> PolicyView:
    return PolicyView(
        **dict(stored.state if stored else Policy()),
        set_at=stored.event.time if stored else None,
        set_by=stored.event.actor if stored else None,
    )
