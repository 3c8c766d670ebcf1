"""Making and revoking keys."""

from functools import partial
from typing import Any

from fleetmem_contracts import subjects
from fleetmem_contracts.credentials import KEY_ID, Credential
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.operations.keys import (
    CREATE_KEY,
    REVOKE_KEY,
    CreatedKey,
    CreateKey,
    RevokedKey,
    RevokeKey,
)
from fleetmem_ingest.domain import keys
from fleetmem_ingest.journal import Journal, now
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(CREATE_KEY, partial(create_key, runtime)),
        Handler(REVOKE_KEY, partial(revoke_key, runtime)),
    ]


async def create_key(runtime: Runtime, request: Request[CreateKey]) -> CreatedKey:
    caller, given = request.caller, request.arguments
    credential = Credential.generate(given.tenant or caller.tenant)
    await Journal(runtime.log, caller.principal, request.id).append(
        subjects.aggregate(Key.aggregate, credential.tenant, credential.key_id),
        keys.create(caller, given, credential, now()),
        0,
    )
    return CreatedKey(
        key_id=credential.key_id,
        key=credential.key,
        tenant=credential.tenant,
        principal=given.principal,
        role=given.role,
    )


async def revoke_key(runtime: Runtime, request: Request[RevokeKey]) -> RevokedKey:
    caller, key_id = request.caller, request.arguments.key_id
    pattern = subjects.aggregate(Key.aggregate, "*" if caller.has("operator") else caller.tenant, key_id)
    record = await runtime.log.stream.last(pattern) if KEY_ID.fullmatch(key_id) else None
    if record is None:
        raise keys.unknown_key()
    await Journal(runtime.log, caller.principal, request.id).change(
        Key, record.subject, lambda key: keys.revoke(key, caller, now())
    )
    return RevokedKey(key_id=key_id)
