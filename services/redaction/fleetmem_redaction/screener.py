"""Screens values by their tenant's policy. The policy is never cached, so a change holds at once."""

import asyncio

from fleetmem_contracts.events.policies import FINDING_KINDS, ORIGINS, Policy
from fleetmem_contracts.messages import Screen, Screened
from fleetmem_redaction.domain.verdicts import judge
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import policy_of

_INLINE_BYTES = 8_000
_STRICTEST = Policy(actions={finding: dict.fromkeys(ORIGINS, "refuse") for finding in FINDING_KINDS})


async def screen(runtime: Runtime, data: bytes) -> Screened:
    request, hasher = Screen.model_validate_json(data), runtime.hasher
    tenant, is_small = request.tenant, len(data) < _INLINE_BYTES
    if is_small:
        # Most text holds nothing that any policy could object to, and so needs no read of the log.
        values = [judge(value, _STRICTEST, hasher, tenant) for value in request.values]
        if not any(value.findings for value in values):
            return Screened(values=values)
    policy = request.policy or await policy_of(runtime.log, tenant)
    if is_small:
        return Screened(values=[judge(value, policy, hasher, tenant) for value in request.values])
    # One at a time, so that the work ends when the asker's deadline passes.
    return Screened(
        values=[await asyncio.to_thread(judge, value, policy, hasher, tenant) for value in request.values]
    )
