"""Making tasks and moving them. Each move is a conditional append, so of two at once one wins."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fleetmem_bus.log import Stored
from fleetmem_bus.tasks import present_description, task_subject
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.tasks import FINAL, Task, unknown_task
from fleetmem_contracts.operations.tasks import (
    CLAIM_TASK,
    CREATE_TASK,
    UPDATE_TASK,
    ClaimTask,
    CreateTask,
    TaskChanged,
    UpdateTask,
)
from fleetmem_contracts.operations.writing import Remember, Remembered
from fleetmem_ingest.domain import memories, tasks
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import now, retrying
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(CREATE_TASK, partial(create_task, runtime), quarantines=True),
        Handler(CLAIM_TASK, partial(claim_task, runtime)),
        Handler(UPDATE_TASK, partial(update_task, runtime), quarantines=True),
    ]


async def create_task(runtime: Runtime, request: Request[CreateTask]) -> TaskChanged:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    if given.room is None and given.to is None:
        raise FleetmemError("invalid", "Say whom it is for: room, to or both.")
    space = await writer.reach.annex("tasks", given.room, given.to, writing=True)
    described = Remember.model_construct(
        set(), content=given.content, kind="task", tags=["task"], about=given.about
    )
    stored = await writer.remember(described, into=space)
    task = Task(id=stored.id, requester=caller.principal, to=given.to, priority=given.priority)
    subject = Task.subject(caller.tenant, caller.principal, stored.id)
    task = await writer.journal.ensure(subject, Change("submitted", task))
    return TaskChanged(**dict(task), trust=stored.trust, redactions=stored.redactions)


async def claim_task(runtime: Runtime, request: Request[ClaimTask]) -> TaskChanged:
    return await _move(runtime, request, partial(tasks.claim, caller=request.caller))


async def update_task(runtime: Runtime, request: Request[UpdateTask]) -> TaskChanged:
    given = request.arguments
    decide = partial(tasks.move, caller=request.caller, state=given.state, version=given.version)
    return await _move(runtime, request, decide, given.note)


async def _move(
    runtime: Runtime, request: Request[Any], decide: Callable[[Task], Task], text: str | None = None
) -> TaskChanged:
    writer, tenant = Writer(runtime, request), request.caller.tenant
    named = await writer.find(request.arguments.id)
    if (subject := task_subject(tenant, named)) is None:
        raise unknown_task()
    description = await present_description(named, partial(writer.memories.load, tenant))
    standing = await writer.standing(description)
    note: Remembered | None = None

    async def attempt() -> Task:
        nonlocal note
        if (stored := await runtime.log.last(Task, subject)) is None:
            raise unknown_task()
        if await writer.reach.access(description.space) != "write":
            raise FleetmemError("forbidden", "You may only read that room's tasks.")
        claim = await writer.claimant.earlier()
        if claim and (made := await _made_since(writer, stored, claim.at)):
            return made
        task = decide(stored.state)
        if standing.withheld and task.assignee and not stored.state.assignee:
            raise FleetmemError("conflict", "That task's text is forgotten or withheld. Take another.")
        if claim is None:
            await writer.claimant.claim(stored.seq, writes=True)
        if text and note is None:
            note = await writer.remember(_note(text, description), into=description.space)
        task = task.replace(note=note and note.id, cause=writer.claimant.digest)
        await writer.journal.append(subject, Change("moved", task), stored.seq)
        return task

    task = await retrying(attempt)
    if task.state in FINAL:
        # So that the index passes over it when open tasks are listed.
        await writer.change(description.id, lambda it: memories.close(it, now()), claiming=False)
    return TaskChanged(
        **dict(task), trust=note.trust if note else standing.trust, redactions=request.redactions
    )


async def _made_since(writer: Writer, latest: Stored[Task], seq: int) -> Task | None:
    """The move of an earlier try of this request."""
    async for stored in writer.journal.log.back_from(latest):
        if stored.seq <= seq:
            break
        if stored.state.cause == writer.claimant.digest:
            return stored.state
    return None


def _note(text: str, description: Memory) -> Remember:
    """It is derived from the description, and so is forgotten and erased with it."""
    return Remember.model_construct(set(), content=text, sources=[description.id])
