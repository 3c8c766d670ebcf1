"""Reads what a branch inherits."""

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.branches import Branch, Shadow
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.printing import literal
from fleetmem_store.log import Log


async def branch_at(log: Log, space: Space) -> Branch | None:
    stored = await log.last(Branch, Branch.subject(log.tenant, space.id))
    return stored.state if stored and stored.state.ancestors else None


async def open_branch(log: Log, space: Space) -> Branch:
    if (branch := await branch_at(log, space)) is None:
        raise FleetmemError(
            "not_found", f"The space {literal(space.name)} is no branch. fork_space makes one."
        )
    return branch


async def override_of(log: Log, branch: Branch, memory: str, space: str) -> Shadow | None:
    """What this branch, or one between it and the memory's space, has done to it. A later forget counts too."""
    between = branch.ancestors[: [each.space.id for each in branch.ancestors].index(space)]
    for fork, at in ((branch.fork, None), *((each.fork, each.at) for each in between)):
        stored = await log.last(Shadow, Shadow.subject(log.tenant, fork or "", memory))
        if stored and (
            stored.state.hidden or (stored.state.successor and (at is None or stored.event.time <= at))
        ):
            return stored.state
    return None
