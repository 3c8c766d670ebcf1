"""Publishing skills and withdrawing them."""

from functools import partial
from typing import Any

from fleetmem_bus.skills import Versions, unknown_skill
from fleetmem_contracts.events.skills import SigningKey, SkillVersion
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.fields import check_confirmed
from fleetmem_contracts.operations import skills as operations
from fleetmem_contracts.operations.skills import (
    DeprecateSkill,
    OfSkill,
    Published,
    PublishSkill,
    RevokeSkill,
    SetSigningKey,
    Signer,
    Withdrawn,
)
from fleetmem_contracts.operations.writing import Remembered
from fleetmem_ingest.domain import memories, skills
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal, retrying
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(operations.PUBLISH_SKILL, partial(publish_skill, runtime), quarantines=True),
        Handler(operations.DEPRECATE_SKILL, partial(deprecate_skill, runtime)),
        Handler(operations.REVOKE_SKILL, partial(revoke_skill, runtime)),
        Handler(operations.SET_SIGNING_KEY, partial(set_signing_key, runtime)),
    ]


async def publish_skill(runtime: Runtime, request: Request[PublishSkill]) -> Published:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    space, versions = await _open(runtime, writer, given)
    signer = await runtime.log.last(SigningKey, SigningKey.subject(caller.tenant, caller.principal))
    public_key = signer.state.public_key if signer else None
    skills.check_signature(
        given, caller.tenant, space.room_name, public_key, redacted=bool(request.redactions)
    )
    stored: Remembered | None = None

    async def attempt() -> tuple[SkillVersion, Remembered]:
        nonlocal stored
        number = await versions.latest()
        if await writer.claimant.earlier():
            stored = await writer.remember(skills.document(given), into=space)
            for version in await versions.each(range(1, number + 1)):
                if version.memory == stored.id:
                    return version, stored
        latest = next(iter(await versions.each([number])), None)
        skills.check_next(latest, caller, given.version)
        stored = stored or await writer.remember(skills.document(given), into=space)
        version = SkillVersion(
            number=number + 1,
            memory=stored.id,
            owner=latest.owner if latest else caller.principal,
            public_key=public_key,
            signature=given.signature,
        )
        await writer.journal.append(versions.subject(version.number), Change("published", version), 0)
        return version, stored

    version, document = await retrying(attempt)
    return Published(**dict(document), version=version.number, signed=version.signature is not None)


async def deprecate_skill(runtime: Runtime, request: Request[DeprecateSkill]) -> Withdrawn:
    writer = Writer(runtime, request)
    versions, chosen = await _chosen(runtime, writer, request.arguments)
    for version in chosen:
        await writer.journal.change(SkillVersion, versions.subject(version.number), skills.deprecate)
    return Withdrawn(status="deprecated", versions=[version.number for version in chosen])


async def revoke_skill(runtime: Runtime, request: Request[RevokeSkill]) -> Withdrawn:
    writer, given = Writer(runtime, request), request.arguments
    _, chosen = await _chosen(runtime, writer, given)
    check_confirmed(given.confirm)
    for version in chosen:
        await writer.change(version.memory, partial(memories.withdraw, reason=given.reason))
    return Withdrawn(status="revoked", versions=[version.number for version in chosen])


async def set_signing_key(runtime: Runtime, request: Request[SetSigningKey]) -> Signer:
    caller, given = request.caller, request.arguments
    principal = given.principal or caller.principal
    key = await Journal.of(runtime.log, request).change(
        SigningKey,
        SigningKey.subject(caller.tenant, principal),
        lambda present: skills.set_key(present, caller, principal, given.public_key),
    )
    return Signer(principal=principal, public_key=key.public_key)


async def _open(runtime: Runtime, writer: Writer, given: OfSkill) -> tuple[Space, Versions]:
    space = await writer.reach.annex("skills", given.room, writing=True)
    return space, Versions(runtime.log, runtime.hasher, writer.caller.tenant, space.id, given.name)


async def _chosen(
    runtime: Runtime, writer: Writer, given: DeprecateSkill
) -> tuple[Versions, list[SkillVersion]]:
    _, versions = await _open(runtime, writer, given)
    chosen = await versions.each([given.version] if given.version else range(1, await versions.latest() + 1))
    if not chosen:
        raise unknown_skill()
    skills.check_owner(chosen[0], writer.caller)
    return versions, chosen
