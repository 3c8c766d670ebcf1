"""Finds the branch in which an inherited memory is changed, without the memory itself being touched."""

from dataclasses import dataclass
from datetime import datetime

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_store.branches import branch_at
from fleetmem_store.reach import Reach


@dataclass(frozen=True, slots=True)
class InheritingBranch:
    space: Space
    fork: str
    at: datetime
    """It sees the memory as that stood then."""


async def branch_meant(reach: Reach, memory: Memory, name: str | None) -> InheritingBranch | None:
    """The named one, or else the caller's default space if that inherits the memory."""
    space = reach.named(name)
    if branch := await inheriting(reach, space, memory):
        await reach.space(name, writing=True)
    elif name is not None and space.id != memory.space.id:
        raise FleetmemError("invalid", "branch: must be a branch of yours that inherits that memory.")
    return branch


async def inheriting(reach: Reach, space: Space, memory: Memory) -> InheritingBranch | None:
    if space.id == memory.space.id or not await reach.includes(space):
        return None
    branch = await branch_at(reach.log, space)
    ancestor = branch.ancestor(memory.space.id) if branch else None
    return InheritingBranch(space, branch.fork, ancestor.at) if branch and ancestor else None
