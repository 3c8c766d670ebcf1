"""Making tasks and moving them. Each move is a conditional append, so of two at once one wins."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.tasks import FINAL, Task, unknown_task
from fleetmem_contracts.fields import Trust
from fleetmem_contracts.operations.tasks import (
    CLAIM_TASK,
    CREATE_TASK,
    UPDATE_TASK,
    ClaimTask,
    CreateTask,
    TaskChanged,
    UpdateTask,
)
from fleetmem_contracts.operations.writing import Remember
from fleetmem_ingest.domain import memories, tasks
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.idempotency import RequestKey
from fleetmem_ingest.domain.plans import Append, Plan, Step, amend_memory
from fleetmem_ingest.idempotency import earlier_claim
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.domain.stored import Stored
from fleetmem_store.effective_trust import effective_trust
from fleetmem_store.tasks import present_description, task_subject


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
    task = await writer.executor.ensure(subject, Change("submitted", task))
    return _changed(task, stored.trust, stored.redactions)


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
    description = await present_description(request.log, named)
    effective = await effective_trust(request.log, description)
    note = await writer.prepare(_note(text, description), into=description.space) if text else None

    async def planner() -> Plan[tuple[Task, Trust]]:
        if (stored := await request.log.last(Task, subject)) is None:
            raise unknown_task()
        if await writer.reach.access(description.space) != "write":
            raise FleetmemError("forbidden", "You may only read that room's tasks.")
        claim, trust = await earlier_claim(request.log, writer.key), effective.trust
        steps: list[Step] = []
        if not (task := claim and await _made_since(writer, stored, claim.at)):
            task = decide(stored.state).replace(note=note.draft.id if note else None, cause=writer.key.digest)
            if effective.withheld and task.assignee and not stored.state.assignee:
                raise FleetmemError("conflict", "That task's text is forgotten or withheld. Take another.")
            steps += writer.key.claiming(claim, stored.seq, writes=True)
            if note:
                # The move's own claim covers its note.
                storing = await writer.plan(replace(note, key=RequestKey()))
                steps, trust = [*steps, *storing.steps], storing.result.trust
            steps.append(Append(subject, Change("moved", task), stored.seq))
        if task.state in FINAL:
            # So that the index passes over it when open tasks are listed.
            steps.append(amend_memory(description.id, partial(memories.close, now=request.log.now())))
        return Plan((task, trust), steps)

    task, trust = await writer.executor.run(planner)
    return _changed(task, trust, request.redactions)


def _changed(task: Task, trust: Trust, redactions: dict[str, int]) -> TaskChanged:
    return TaskChanged.model_validate(dict(task) | {"trust": trust, "redactions": redactions})


async def _made_since(writer: Writer, latest: Stored[Task], seq: int) -> Task | None:
    """The move of an earlier try of this request."""
    async for stored in writer.log.back_from(latest):
        if stored.seq <= seq:
            break
        if stored.state.cause == writer.key.digest:
            return stored.state
    return None


def _note(text: str, description: Memory) -> Remember:
    """It is derived from the description, and so is forgotten and erased with it."""
    return Remember.model_construct(set(), content=text, sources=[description.id])
