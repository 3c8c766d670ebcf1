"""Decisions on a task: who may move it from which state to which."""

from typing import Literal

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.tasks import FINAL, Task, TaskState

Part = Literal["requester", "addressee", "assignee"]

_WAITING: tuple[TaskState, ...] = ("input-required", "auth-required")
_CLAIMED: tuple[TaskState, ...] = ("working", *_WAITING)
_MOVES: tuple[tuple[Part, tuple[TaskState, ...], tuple[TaskState, ...]], ...] = (
    ("addressee", ("submitted",), ("rejected",)),
    ("assignee", _CLAIMED, (*_CLAIMED, "submitted", "completed", "failed", "rejected")),
    ("requester", _WAITING, ("working",)),
    ("requester", _CLAIMED, ("submitted",)),
    ("requester", ("submitted", *_CLAIMED), ("canceled",)),
)


def claim(task: Task, caller: Caller) -> Task:
    if task.to not in (None, caller.principal):
        raise FleetmemError("forbidden", f"That task is for {task.to} alone.")
    if task.state != "submitted":
        holder = f", and {task.assignee} has it" if task.assignee else ""
        raise FleetmemError("conflict", f"That task is {task.state}{holder}. Take another.")
    return task.replace(state="working", assignee=caller.principal, version=task.version + 1)


def move(task: Task, caller: Caller, state: TaskState, version: int | None) -> Task:
    if version not in (None, task.version):
        raise FleetmemError(
            "conflict", f"That task is {task.state} at version {task.version}. Read it and decide again."
        )
    if (task.state, state) == ("submitted", "working"):
        return claim(task, caller)
    parts = [part for part, starts, ends in _MOVES if task.state in starts and state in ends]
    if not parts:
        why = "which is final" if task.state in FINAL else f"and cannot go from there to {state}"
        raise FleetmemError("conflict", f"That task is {task.state}, {why}.")
    if not any(_plays(task, caller, part) for part in parts):
        raise FleetmemError(
            "forbidden", f"Only its {' or '.join(parts)} moves a task from {task.state} to {state}."
        )
    assignee = None if state == "submitted" else task.assignee
    return task.replace(state=state, assignee=assignee, version=task.version + 1)


def _plays(task: Task, caller: Caller, part: Part) -> bool:
    """A reviewer stands in for a requester that is gone."""
    if part == "requester":
        return caller.principal == task.requester or (
            caller.has("reviewer") and caller.principal != task.assignee
        )
    return caller.principal == (task.to if part == "addressee" else task.assignee)
