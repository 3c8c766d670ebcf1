"""Reads what a branch inherits."""

from fleetmem_bus.log import Log
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.branches import Branch, Shadow
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.printing import literal


async def branch_at(log: Log, tenant: str, space: Space) -> Branch | None:
    stored = await log.last(Branch, Branch.subject(tenant, space.id))
    return stored.state if stored and stored.state.ancestors else None


async def open_branch(log: Log, tenant: str, space: Space) -> Branch:
    if (branch := await branch_at(log, tenant, space)) is None:
        raise FleetmemError(
            "not_found", f"The space {literal(space.name)} is no branch. fork_space makes one."
        )
    return branch


async def shadow_on(log: Log, tenant: str, branch: Branch, memory: str, space: str) -> Shadow | None:
    """Of this branch, or of one between it and the memory's space. A forget holds whenever it was made."""
    between = branch.ancestors[: [each.space.id for each in branch.ancestors].index(space)]
    for fork, at in ((branch.fork, None), *((each.fork, each.at) for each in between)):
        stored = await log.last(Shadow, Shadow.subject(tenant, fork or "", memory))
        if stored and (
            stored.state.hidden or (stored.state.successor and (at is None or stored.event.time <= at))
        ):
            return stored.state
    return None
