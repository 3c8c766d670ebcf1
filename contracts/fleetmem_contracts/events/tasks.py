"""Tasks. A task's id is that of the memory that describes it."""

from typing import Literal

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import State
from fleetmem_contracts.events.mail import Priority
from fleetmem_contracts.ids import space_of

TaskState = Literal[
    "submitted", "working", "input-required", "auth-required", "completed", "failed", "canceled", "rejected"
]
"""Those of the A2A protocol."""
FINAL: tuple[TaskState, ...] = ("completed", "failed", "canceled", "rejected")


class Task(State):
    """Subject: `task.<tenant>.<space id>.<requester>.<id>`."""

    aggregate = "task"
    verbs = ("submitted", "moved")

    id: str
    requester: str
    to: str | None = None
    """The only one who may claim it."""
    assignee: str | None = None
    """Who has claimed it."""
    priority: Priority = "normal"
    state: TaskState = "submitted"
    version: int = 1
    note: str | None = None
    """The memory that was written with this change."""
    cause: str = ""
    """The digest of the request that made this change, where it had an idempotency key."""

    @classmethod
    def subject(cls, tenant: str, requester: str, identity: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, space_of(identity), requester, identity)


def unknown_task() -> FleetmemError:
    return FleetmemError("not_found", "That id is not a task's. Take ids from list_tasks.")
