"""Feedback, and taking it back."""

import asyncio
from functools import partial
from typing import Any

from fleetmem_contracts import recall_ids
from fleetmem_contracts.events.usefulness import Usefulness
from fleetmem_contracts.operations.feedback import (
    FEEDBACK,
    UNDO_FEEDBACK,
    Applied,
    Feedback,
    UndoFeedback,
    Undone,
)
from fleetmem_ingest.domain import usefulness
from fleetmem_ingest.journal import Journal
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.reach import Reach
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.standing import Standings

_AT_ONCE = 32


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(FEEDBACK, partial(feedback, runtime)), Handler(UNDO_FEEDBACK, partial(undo, runtime))]


async def feedback(runtime: Runtime, request: Request[Feedback]) -> Applied:
    caller, given, journal = request.caller, request.arguments, Journal.of(runtime.log, request)
    recall = recall_ids.read(runtime.hasher, caller, given.recall_id)
    standings, reach = Standings(runtime, caller.tenant), Reach(runtime, caller)
    if (await standings.rules()).hold_on(caller.principal):
        return Applied(applied=0)

    async def report(identity: str) -> bool:
        memory = (await standings.load(identity)).memory
        if memory is None or memory.is_forgotten or not await reach.includes(memory.space):
            return False
        decide = partial(
            usefulness.report,
            memory=identity,
            principal=caller.principal,
            recall=recall,
            outcome=given.outcome,
        )
        return await journal.changes(Usefulness, Usefulness.subject(caller.tenant, identity), decide)

    served = {identity for identity in given.ids if recall.served(runtime.hasher, identity)}
    return Applied(applied=sum(await asyncio.gather(*map(report, served))))


async def undo(runtime: Runtime, request: Request[UndoFeedback]) -> Undone:
    journal = Journal.of(runtime.log, request)
    decide = partial(usefulness.undo, principal=request.arguments.principal)
    names, undone = await runtime.log.stream.subjects(Usefulness.subject(request.caller.tenant, "*")), 0
    for start in range(0, len(names), _AT_ONCE):
        batch = names[start : start + _AT_ONCE]
        undone += sum(await asyncio.gather(*(journal.changes(Usefulness, name, decide) for name in batch)))
    return Undone(undone=undone)
