"""A task and the memory that describes it. Applying a policy can give that a successor; the task keeps its id."""

from collections.abc import Awaitable, Callable

from fleetmem_bus.log import Log, Stored
from fleetmem_bus.memories import Loaded
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.tasks import Task


def task_subject(tenant: str, description: Memory) -> str | None:
    """None for a memory that cannot describe a task."""
    if description.space.purpose != "tasks":
        return None
    return Task.subject(tenant, description.author, description.supersedes or description.id)


async def task_of(log: Log, tenant: str, description: Memory) -> Stored[Task] | None:
    subject = task_subject(tenant, description)
    return await log.last(Task, subject) if subject else None


async def present_description(description: Memory, load: Callable[[str], Awaitable[Loaded]]) -> Memory:
    """Its last successor, which is in the same space. Without one, nothing is read."""
    while description.superseded_by and (successor := (await load(description.superseded_by)).memory):
        description = successor
    return description
