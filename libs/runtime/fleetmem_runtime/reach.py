"""What a caller may touch. Every service asks this, and nothing else."""

from fleetmem_contracts import subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import space_id
from fleetmem_contracts.printing import literal
from fleetmem_runtime.runtime import Runtime

ROOM_PREFIX = "room:"


def unknown_memory() -> FleetmemError:
    """The same for an id that does not exist and one that is out of reach."""
    return FleetmemError(
        "not_found", "No memory in your reach has that id. Take ids from recall or a listing."
    )


class Reach:
    """For one request."""

    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._runtime = runtime
        self._caller = caller

    async def space(self, name: str | None, *, writing: bool = False) -> Space:
        """The space that `name` means for this caller. No name means the default space, never all."""
        caller = self._caller
        name = caller.default_space if name is None else name
        if name.startswith(ROOM_PREFIX):
            raise FleetmemError("not_found", f"You are in no room {literal(name)}. whoami lists your spaces.")
        identity = space_id(self._runtime.hasher, caller.tenant, caller.principal, name)
        return Space(id=identity, name=name, owner=caller.principal)

    async def includes(self, space: Space) -> bool:
        return space.owner == self._caller.principal

    async def spaces(self, limit: int) -> tuple[list[Space], int]:
        """Up to `limit` of the caller's spaces, and how many more there are."""
        log, caller = self._runtime.log, self._caller
        names = await log.stream.subjects(
            subjects.aggregate(Space.aggregate, caller.tenant, caller.principal, "*")
        )
        found = await log.each(Space, names[:limit])
        return [stored.state for stored in found], len(names[limit:])
