"""Decisions on skills, and on the keys that sign them."""

import base64

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.skills import SigningKey, SkillVersion
from fleetmem_contracts.operations.skills import MAX_VERSIONS, PublishSkill
from fleetmem_contracts.operations.writing import Remember
from fleetmem_contracts.skills import heading, signed_bytes
from fleetmem_ingest.domain.changes import Change


def document(given: PublishSkill) -> Remember:
    return Remember.model_construct(
        set(),
        content=heading(given.name, given.description) + given.content,
        about=given.about,
        metadata={"name": given.name, "description": given.description},
    )


def check_next(latest: SkillVersion | None, caller: Caller, wanted: int | None) -> None:
    number = latest.number + 1 if latest else 1
    if latest:
        check_owner(latest, caller)
    if wanted not in (None, number):
        raise FleetmemError(
            "conflict", f"version: the next one is {number}. Read the skill and decide again."
        )
    if number > MAX_VERSIONS:
        raise FleetmemError("too_large", f"A skill has {MAX_VERSIONS:,} versions at most. Use a new name.")


def check_owner(version: SkillVersion, caller: Caller) -> None:
    if version.owner != caller.principal and not caller.has("reviewer"):
        raise FleetmemError(
            "forbidden", f"Only {version.owner}, whose skill it is, or a reviewer may change it."
        )


def check_signature(
    given: PublishSkill, tenant: str, room: str | None, public_key: str | None, *, redacted: bool
) -> None:
    if public_key is None:
        if given.signature:
            raise FleetmemError("invalid", "signature: you have no key to check it by. Call set_signing_key.")
        return
    if given.signature is None or given.version is None:
        raise FleetmemError(
            "forbidden", "You have a signing key, so a skill needs its version and a signature."
        )
    if redacted:
        raise FleetmemError(
            "rejected_value", "The text holds something that is redacted, which would break its signature."
        )
    signed = signed_bytes(tenant, room, given.name, given.version, given.description, given.content)
    try:
        key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public_key))
        key.verify(base64.b64decode(given.signature), signed)
    except InvalidSignature:
        raise FleetmemError("forbidden", "signature: is not your key's, for this version and text.") from None


def deprecate(version: SkillVersion | None) -> Change[SkillVersion] | None:
    return (
        Change("deprecated", version.replace(deprecated=True)) if version and not version.deprecated else None
    )


def set_key(
    present: SigningKey | None, caller: Caller, principal: str, public_key: str | None
) -> Change[SigningKey] | None:
    """A stolen API key must not be enough to put another key in its place."""
    in_force = present.public_key if present else None
    is_own = principal == caller.principal and caller.spaces is None
    if not (caller.has("admin") or (is_own and in_force in (None, public_key))):
        raise FleetmemError(
            "forbidden", "Only an admin replaces or removes a signing key, or sets another's."
        )
    if present and in_force == public_key:
        return None
    key = present.replace(public_key=public_key) if present else SigningKey(public_key=public_key)
    return Change("registered" if public_key else "removed", key)
