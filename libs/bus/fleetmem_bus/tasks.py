"""A task and the memory that describes it. Applying a policy can give that a successor; the task keeps its id."""

from fleetmem_bus.log import Log, Stored
from fleetmem_bus.memories import Memories
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.tasks import Task


async def task_of(log: Log, tenant: str, description: Memory) -> Stored[Task] | None:
    if description.space.purpose != "tasks":
        return None
    return await log.last(
        Task, Task.subject(tenant, description.author, description.supersedes or description.id)
    )


async def description_id(log: Log, tenant: str, task: Task) -> str:
    """Of the memory that describes it now."""
    identity = task.id
    while (memory := (await Memories(log).load(tenant, identity)).memory) and memory.superseded_by:
        identity = memory.superseded_by
    return identity
