"""Decisions of an erasure."""

from typing import get_args

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.erasures import Derivation, Erasure
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.events.subscriptions import Subscriptions
from fleetmem_contracts.fields import check_confirmed
from fleetmem_contracts.ids import space_of
from fleetmem_contracts.operations.erasure import EraseMemories
from fleetmem_ingest.domain.changes import Change

_STAGES = get_args(Erasure.model_fields["stage"].annotation)


def check(caller: Caller, given: EraseMemories, *, of_room: bool) -> None:
    """An empty filter is never everything."""
    if sum(map(bool, (given.id, given.about or given.space, given.tenant))) != 1:
        raise FleetmemError("invalid", "Say what to erase: one of id, about and/or space, or tenant.")
    if given.owner and (not given.space or of_room):
        raise FleetmemError("invalid", "owner: goes only with a private space.")
    if given.tenant and not caller.has("admin" if given.tenant == caller.tenant else "operator"):
        raise FleetmemError("forbidden", "Only its admin or an operator erases a tenant.")
    beyond_own = of_room or given.owner not in (None, caller.principal) or (given.about and not given.space)
    if beyond_own and not caller.has("reviewer"):
        raise FleetmemError(
            "forbidden", "Only a reviewer erases beyond their private spaces. Name one as space."
        )
    check_confirmed(given.confirm or given.dry_run)


def erase(
    present: Memory | None, identity: str, edge: Derivation | None, erasure: Erasure
) -> Change[Memory] | None:
    """A derived memory that has not arrived gets its tombstone too, which makes its append fail."""
    if present is not None and present.status == "erased":
        return None
    space = (
        present.space
        if present
        else Space(id=space_of(identity), name="", owner=edge.owner if edge else None)
    )
    time = erasure.requested_at
    tombstone = Memory(
        id=identity,
        space=space.replace(name="") if erasure.is_of_whole_spaces else space,
        kind="note",
        author=present.author if present else "",
        origin="agent",
        importance=0,
        occurred_at=time,
        recorded_at=time,
        valid_from=time,
        status="erased",
        erasure=erasure.id,
        # Whoever holds the id of a memory that was corrected and erased can still find the correction.
        superseded_by=present.superseded_by if present and erasure.memory == identity else None,
    )
    return Change("erased", tombstone)


def unname(space: Space | None) -> Change[Space] | None:
    return Change("erased", space.replace(name="")) if space and space.name else None


def unsubscribe(present: Subscriptions | None, erasure: Erasure) -> Change[Subscriptions] | None:
    """Even where none is in force, since its past events hold webhooks' URLs."""
    if present is None:
        return None
    later = [each for each in present.current if each.after >= erasure.before]
    return Change("erased", present.replace(current=later))


def advance(present: Erasure | None, wanted: Erasure) -> Change[Erasure] | None:
    """A worker that was taken over cannot set it back."""
    if present and (present.stage == "done" or _STAGES.index(present.stage) > _STAGES.index(wanted.stage)):
        return None
    return Change("completed" if wanted.stage == "done" else "progressed", wanted)
