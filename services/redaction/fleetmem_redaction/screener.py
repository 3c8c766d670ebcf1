"""Screens values by their tenant's policy. It is read behind a new barrier, so a change holds at once."""

import asyncio
from functools import partial

from fleetmem_contracts.events.policies import FINDING_KINDS, ORIGINS, Policy
from fleetmem_contracts.messages import Screen, Screened
from fleetmem_redaction.domain.verdicts import judge
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.rules import policy_of

_INLINE_BYTES = 8_000
_STRICTEST = Policy(actions={finding: dict.fromkeys(ORIGINS, "refuse") for finding in FINDING_KINDS})


async def screen(runtime: Runtime, data: bytes) -> Screened:
    request = Screen.model_validate_json(data)
    judged = partial(judge, hasher=runtime.hasher, tenant=request.tenant)
    if len(data) >= _INLINE_BYTES:
        policy = request.policy or await policy_of(runtime.store.log_for(request.tenant))
        # One at a time, so that the work ends when the asker's deadline passes.
        return Screened(values=[await asyncio.to_thread(judged, value, policy) for value in request.values])
    # Most text holds nothing that any policy could object to, and so needs no read of the log.
    values = [judged(value, _STRICTEST) for value in request.values]
    if found := {finding for value in values for finding in value.findings}:
        policy = request.policy or await policy_of(runtime.store.log_for(request.tenant))
        values = [judged(value, policy, among=found) for value in request.values]
    return Screened(values=values)
