"""What a caller may touch. Every service asks these functions, and nothing else."""

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.ids import space_id
from fleetmem_contracts.printing import literal

ROOM_PREFIX = "room:"


def resolve(hasher: Hasher, caller: Caller, name: str | None) -> Space:
    """The space that `name` means for this caller. No name means the default space, never all."""
    name = caller.default_space if name is None else name
    if name.startswith(ROOM_PREFIX):
        raise FleetmemError("not_found", f"You are in no room {literal(name)}. whoami lists your spaces.")
    return Space(
        id=space_id(hasher, caller.tenant, caller.principal, name), name=name, owner=caller.principal
    )


def reaches(caller: Caller, space: Space) -> bool:
    return space.owner == caller.principal


def unknown_memory() -> FleetmemError:
    """The same for an id that does not exist and one that is out of reach."""
    return FleetmemError(
        "not_found", "No memory in your reach has that id. Take ids from recall or a listing."
    )
