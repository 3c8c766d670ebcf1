"""A reviewer's verdicts, and rejection."""

from datetime import datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.ids import text_id
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.memories import check_author, first_trust
from fleetmem_ingest.domain.plans import SetRule
from fleetmem_store.domain.rulebook import doubt_of


def approve(
    memory: Memory, caller: Caller, reason: str | None, hold: datetime | None
) -> Change[Memory] | None:
    """`hold` is when its author's quarantine starts, if there is one: this verdict outweighs it."""
    _check_vouching(memory, caller)
    if memory.trust == "verified" and memory.cleared_of == hold:
        return None
    return Change("verified", memory.replace(trust="verified", doubt=None, reason=reason, cleared_of=hold))


def release(
    memory: Memory, caller: Caller, reason: str | None, hold: datetime | None
) -> Change[Memory] | None:
    _check_vouching(memory, caller)
    if memory.trust != "quarantined" and memory.cleared_of == hold:
        return None
    trust = first_trust(memory.origin) if memory.trust == "quarantined" else memory.trust
    return Change("released", memory.replace(trust=trust, doubt=None, reason=reason, cleared_of=hold))


def quarantine(memory: Memory, reason: str | None) -> Change[Memory] | None:
    if memory.trust in ("quarantined", "rejected") or memory.status == "erased":
        return None
    return Change("quarantined", memory.replace(trust="quarantined", doubt="reviewer", reason=reason))


def reject(memory: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    check_author(memory, caller)
    if memory.space.owner is None and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "In a room, only a reviewer rejects. Retract it instead.")
    if memory.status == "erased":
        raise FleetmemError("conflict", "That memory was erased, so its text is no longer known.")
    if memory.trust == "rejected":
        return None
    return Change("rejected", memory.replace(status="retracted", trust="rejected", reason=reason))


def refusing(hasher: Hasher, tenant: str, memory: Memory, *, whole_tenant: bool) -> list[SetRule]:
    """What follows from a rejection: its text is refused from then on."""
    if memory.trust != "rejected":
        return []
    text, space = text_id(hasher, tenant, memory.wording), None if whole_tenant else memory.space.scope
    return [SetRule(Rule(text=text, space=space, memory=memory.id), imposed=True)]


def doubting(hasher: Hasher, tenant: str, memory: Memory) -> list[SetRule]:
    """What follows from any other verdict. Otherwise its author could erase it, and write it again."""
    return (
        [SetRule(doubt_of(hasher, tenant, memory), imposed=memory.trust == "quarantined")]
        if memory.body
        else []
    )


def _check_vouching(memory: Memory, caller: Caller) -> None:
    if memory.author == caller.principal:
        raise FleetmemError(
            "forbidden", "Nobody approves or releases their own memory. Ask another reviewer."
        )
    if memory.is_forgotten:
        raise FleetmemError("conflict", "That memory was forgotten. Restore it first.")
