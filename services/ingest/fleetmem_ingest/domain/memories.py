"""Decisions on one memory."""

from datetime import datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.fields import Origin, Trust
from fleetmem_contracts.printing import literal
from fleetmem_ingest.domain.changes import Change


def first_trust(origin: Origin) -> Trust:
    return "candidate" if origin == "extracted" else "asserted"


def record(present: Memory | None, last_seq: int, draft: Memory) -> Change[Memory] | None:
    """`last_seq` is the event that `present` comes from. None: nothing is to be written."""
    if present is None:
        return Change("recorded", draft)
    if present.trust == "rejected":
        raise rejected(present)
    status = present.status_at(draft.recorded_at)
    if draft.origin == "extracted" and status != "expired":
        # A model that comes upon it again does not undo a person's or an agent's correction.
        return None
    is_promoted = (present.trust, draft.trust) == ("candidate", "asserted")
    if not is_promoted and (
        status == "active" or (not present.is_forgotten and draft.has_ended(draft.recorded_at))
    ):
        return None
    if present.trust == "quarantined":
        # Forgetting it and writing it again is no way round a review.
        draft = draft.replace(trust="quarantined", doubt=present.doubt)
    return Change("recorded", draft.replace(earlier=0 if present.status == "erased" else last_seq))


def rejected(memory: Memory | None) -> FleetmemError:
    reason = f" The reason: {literal(memory.reason)}." if memory and memory.reason else ""
    return FleetmemError(
        "rejected_value", f"That text was rejected, and is refused.{reason} Do not send it again."
    )


def check_revisable(old: Memory) -> None:
    if old.is_forgotten:
        raise FleetmemError("conflict", "That memory was forgotten. Restore it, or remember the new text.")
    if old.space.annex:
        raise FleetmemError("conflict", "Mail, tasks and skills are not revised. Write a new one.")


def check_same_readers(old: Memory, successor: Memory) -> None:
    """Each names the other, and whoever reads the old one is led to the new."""
    is_private = old.space.owner is not None and old.space.owner == successor.space.owner
    if old.space.id != successor.space.id and not is_private:
        raise FleetmemError(
            "invalid", "supersedes: a room's memory and its successor must be in the same room."
        )


def supersede(
    old: Memory, caller: Caller, successor: str, since: datetime, reason: str | None
) -> Change[Memory] | None:
    check_author(old, caller)
    if successor == (old.superseded_by or old.id):
        return None
    check_revisable(old)
    if old.superseded_by:
        raise FleetmemError(
            "conflict", f"That memory was already revised, as {old.superseded_by}. Read and revise that one."
        )
    if old.trust == "quarantined":
        raise FleetmemError("conflict", "That memory is quarantined, and waits for a reviewer.")
    until = min(max(since, old.valid_from), old.valid_until or max(since, old.valid_from))
    return Change("superseded", old.replace(superseded_by=successor, valid_until=until, reason=reason))


def close(memory: Memory, now: datetime) -> Change[Memory] | None:
    if memory.is_forgotten or memory.has_ended(now):
        return None
    return Change("closed", memory.replace(valid_until=max(now, memory.valid_from)))


def retract(memory: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    check_author(memory, caller)
    return withdraw(memory, reason)


def withdraw(memory: Memory, reason: str | None) -> Change[Memory] | None:
    if memory.is_forgotten:
        return None
    return Change("retracted", memory.replace(status="retracted", reason=reason))


def restore(memory: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    check_author(memory, caller)
    if memory.status == "erased":
        raise FleetmemError("conflict", "That memory was erased, which cannot be undone.")
    if memory.status != "retracted":
        return None
    if memory.space.annex and memory.space.annex.purpose == "skills" and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "Only a reviewer restores a revoked skill. Publish a new version.")
    if memory.trust == "rejected":
        check_lifting(caller)
        memory = memory.replace(trust="quarantined" if memory.doubt else first_trust(memory.origin))
    return Change("restored", memory.replace(status="active", reason=reason))


def check_lifting(caller: Caller) -> None:
    if not caller.has("reviewer"):
        raise FleetmemError("forbidden", "That text was rejected, and only a reviewer lifts a rejection.")


def check_author(memory: Memory, caller: Caller) -> None:
    if memory.author != caller.principal and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "Only its author or a reviewer may change that memory.")
