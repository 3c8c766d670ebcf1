"""Decisions on keys."""

from datetime import datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.credentials import Credential
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.operations.keys import CreateKey
from fleetmem_ingest.domain.changes import Change


def create(caller: Caller, given: CreateKey, credential: Credential, now: datetime) -> Change[Key]:
    if credential.tenant != caller.tenant and not caller.has("operator"):
        raise FleetmemError("forbidden", "Only an operator makes keys for another tenant.")
    if not caller.has(given.role):
        raise FleetmemError("forbidden", f"A key's role cannot be above yours, which is {caller.role}.")
    if given.expires_at and given.expires_at <= now:
        raise FleetmemError("invalid", "expires_at: must be in the future.")
    key = Key(
        key_id=credential.key_id,
        digest=credential.digest,
        principal=given.principal,
        role=given.role,
        default_space=given.default_space,
        created_at=now,
        expires_at=given.expires_at,
    )
    return Change("created", key)


def revoke(key: Key | None, caller: Caller, now: datetime) -> Change[Key] | None:
    if key is None:
        raise unknown_key()
    if not caller.has(key.role):
        raise FleetmemError("forbidden", f"That key's role is above yours, which is {caller.role}.")
    return None if key.revoked_at else Change("revoked", key.replace(revoked_at=now))


def unknown_key() -> FleetmemError:
    return FleetmemError("not_found", "No key in your reach has that key_id.")
