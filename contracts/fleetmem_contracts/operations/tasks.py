"""Operations on tasks."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from fleetmem_contracts.events.mail import Priority
from fleetmem_contracts.events.tasks import TaskState
from fleetmem_contracts.fields import Content, Identifier, SpaceName, Token, Trust, Unquoted
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.mail import About, Page, Paged, Stored
from fleetmem_contracts.operations.reading import Served, Shortenable
from fleetmem_contracts.operations.writing import IdempotencyKey

TaskStates = Annotated[list[TaskState], Field(max_length=8), Unquoted]


class CreateTask(Arguments):
    content: Content = Field(description="What is to be done.")
    room: SpaceName | None = Field(None, description="Its members see it, and any who writes may claim it.")
    to: Identifier | None = Field(None, description="The only one who may claim it. Give room, to or both.")
    priority: Priority = "normal"
    about: About = None
    idempotency_key: IdempotencyKey = None


class ClaimTask(Arguments):
    id: Token
    idempotency_key: IdempotencyKey = None


class UpdateTask(ClaimTask):
    state: TaskState
    note: Content | None = Field(None, description="Progress, a question, an answer or the result.")
    version: int | None = Field(None, ge=1, description="Change it only if it is still at this version.")


class TaskStanding(Result):
    id: str
    state: TaskState
    version: int
    assignee: str | None


class TaskChanged(TaskStanding, Stored):
    pass


class GetTask(Arguments):
    id: Token


class ListTasks(Paged):
    states: TaskStates = Field(default=[], description="Any of these. Default: those that are not final.")
    room: SpaceName | None = Field(None, description="Only this room's.")
    assignee: Identifier | None = Field(None, description="Claimed by, or addressed to.")
    requester: Identifier | None = None


class TaskView(TaskStanding, Shortenable):
    requester: str
    to: str | None
    room: str | None
    priority: Priority
    about: str | None
    trust: Trust
    created_at: datetime
    updated_at: datetime


class TaskStep(Result):
    id: str | None = Field(description="Of its note.")
    version: int
    state: TaskState
    actor: str
    time: datetime
    note: str | None = Field(description="Null also where it is forgotten or withheld.")


class TaskWithHistory(TaskView, Served):
    history: list[TaskStep] = Field(description="Oldest first: the latest 100 steps, or 4 MB of notes.")
    withheld: str | None = Field(description="The rule that keeps its description from agents.")


class Tasks(Page):
    tasks: list[TaskView] = Field(description="Newest first.")


CREATE_TASK = Operation(
    "create_task",
    "Ask a principal, or any member of a room, to do something.",
    CreateTask,
    TaskChanged,
    service="ingest",
    role="writer",
    toolset="tasks",
    effect="adds",
    idempotent=False,
)
CLAIM_TASK = Operation(
    "claim_task",
    "Take a submitted task. Of all who try, one wins; the others get conflict, and should leave it.",
    ClaimTask,
    TaskChanged,
    service="ingest",
    role="writer",
    toolset="tasks",
    effect="adds",
    idempotent=False,
)
UPDATE_TASK = Operation(
    "update_task",
    "Move a task. Its assignee reports progress (working), asks (input-required, auth-required), ends it "
    "(completed, failed, rejected) or hands it back (submitted). Its requester answers (working), offers it "
    "again (submitted) or cancels it.",
    UpdateTask,
    TaskChanged,
    service="ingest",
    role="writer",
    toolset="tasks",
    effect="adds",
    idempotent=False,
)
GET_TASK = Operation(
    "get_task",
    "Read a task whole, with its history and notes.",
    GetTask,
    TaskWithHistory,
    service="retrieval",
    role="reader",
    toolset="tasks",
    effect="reads",
)
LIST_TASKS = Operation(
    "list_tasks",
    "List the tasks that you gave, were given, or that are in your rooms, newest first.",
    ListTasks,
    Tasks,
    service="retrieval",
    role="reader",
    toolset="tasks",
    effect="reads",
)
