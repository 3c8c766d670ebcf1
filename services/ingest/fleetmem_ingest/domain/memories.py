"""Decisions on one memory."""

from datetime import datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_ingest.domain.changes import Change


def record(present: Memory | None, last_seq: int, draft: Memory) -> Change[Memory] | None:
    """`last_seq` is the event that `present` comes from. None: the text is there already."""
    if present is None:
        return Change("recorded", draft)
    status = present.status_at(draft.recorded_at)
    if status == "active" or (status != "retracted" and draft.has_ended(draft.recorded_at)):
        return None
    if present.trust == "quarantined":
        # Forgetting it and writing it again is no way round a review.
        draft = draft.replace(trust="quarantined", doubt=present.doubt)
    return Change("recorded", draft.replace(earlier=last_seq))


def supersede(
    old: Memory, caller: Caller, successor: str, since: datetime, reason: str | None
) -> Change[Memory] | None:
    _check_author(old, caller)
    if successor in (old.id, old.superseded_by):
        return None
    if old.status == "retracted":
        raise FleetmemError("conflict", "That memory was forgotten. Restore it, or remember the new text.")
    if old.superseded_by:
        raise FleetmemError(
            "conflict", f"That memory was already revised, as {old.superseded_by}. Read and revise that one."
        )
    if old.trust == "quarantined":
        raise FleetmemError("conflict", "That memory is quarantined, and waits for a reviewer.")
    until = min(max(since, old.valid_from), old.valid_until or max(since, old.valid_from))
    return Change("superseded", old.replace(superseded_by=successor, valid_until=until, reason=reason))


def retract(memory: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    _check_author(memory, caller)
    if memory.status == "retracted":
        return None
    return Change("retracted", memory.replace(status="retracted", reason=reason))


def restore(memory: Memory, caller: Caller, reason: str | None) -> Change[Memory] | None:
    _check_author(memory, caller)
    if memory.status != "retracted":
        return None
    return Change("restored", memory.replace(status="active", reason=reason))


def _check_author(memory: Memory, caller: Caller) -> None:
    if memory.author != caller.principal and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "Only its author or a reviewer may change that memory.")
