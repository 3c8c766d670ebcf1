"""Making and revoking keys."""

from functools import partial
from typing import Any

from fleetmem_bus.keys import working_key
from fleetmem_contracts.credentials import KEY_ID, Credential
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.events.rooms import Member, Room
from fleetmem_contracts.ids import room_name
from fleetmem_contracts.operations import keys as operations
from fleetmem_contracts.operations.keys import CreatedKey, CreateKey, DelegateKey, RevokedKey, RevokeKey
from fleetmem_ingest.domain import keys, rooms
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal, now
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.reach import Reach
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(operations.CREATE_KEY, partial(create_key, runtime)),
        Handler(operations.DELEGATE_KEY, partial(delegate_key, runtime)),
        Handler(operations.REVOKE_KEY, partial(revoke_key, runtime)),
        Handler(operations.REVOKE_DELEGATED_KEY, partial(revoke_key, runtime)),
    ]


async def create_key(runtime: Runtime, request: Request[CreateKey]) -> CreatedKey:
    caller, given, journal = request.caller, request.arguments, Journal.of(runtime.log, request)
    credential = Credential.generate(caller.tenant_named(given.tenant))
    granted = list(dict.fromkeys(room_name(name, runtime.limits) for name in given.rooms))
    change = keys.create(caller, given, granted, credential, now())
    tenant, managers = credential.tenant, {}
    for space in map(Reach(runtime, change.state.caller(tenant)).named, granted):
        room = await journal.ensure(Room.subject(tenant, space.id), Change("created", Room(space=space)))
        if room.manager and room.manager != given.principal:
            managers[space.name] = room.manager
        subject = Member.subject(tenant, given.principal, space.id)
        await journal.change(Member, subject, partial(rooms.grant, space=space, principal=given.principal))
    return (await _issue(journal, credential, change)).model_copy(update={"room_managers": managers})


async def delegate_key(runtime: Runtime, request: Request[DelegateKey]) -> CreatedKey:
    caller, reach = request.caller, Reach(runtime, request.caller)
    for name in request.arguments.spaces or ():
        await reach.space(name)
    parent = await working_key(runtime.log, caller.tenant, caller.key_id or "")
    credential = Credential.generate(caller.tenant)
    change = keys.delegate(parent, request.arguments, credential, now())
    return await _issue(Journal.of(runtime.log, request), credential, change)


async def revoke_key(runtime: Runtime, request: Request[RevokeKey]) -> RevokedKey:
    caller, key_id = request.caller, request.arguments.key_id
    pattern = Key.subject("*" if caller.has("operator") else caller.tenant, key_id)
    record = await runtime.log.stream.last(pattern) if KEY_ID.fullmatch(key_id) else None
    if record is None:
        raise keys.unknown_key()
    await Journal.of(runtime.log, request).change(
        Key, record.subject, lambda key: keys.revoke(key, caller, now())
    )
    return RevokedKey(key_id=key_id)


async def _issue(journal: Journal, credential: Credential, change: Change[Key]) -> CreatedKey:
    key = change.state
    await journal.append(Key.subject(credential.tenant, key.key_id), change, 0)
    return CreatedKey(
        key_id=key.key_id,
        key=credential.key,
        tenant=credential.tenant,
        principal=key.principal,
        role=key.role,
        expires_at=key.expires_at,
    )
