"""Forgetting in its three modes, and restoring."""

from functools import partial
from typing import Any

from fleetmem_bus.rules import rulebook
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.fields import check_confirmed
from fleetmem_contracts.operations import writing
from fleetmem_contracts.operations.writing import Changed, Forget, Restore
from fleetmem_ingest.domain import branches, memories
from fleetmem_ingest.erasure.hiding import Job, planned
from fleetmem_ingest.rejections import reject, set_rule
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(writing.FORGET, partial(forget, runtime)),
        Handler(writing.RESTORE, partial(restore, runtime)),
    ]


async def forget(runtime: Runtime, request: Request[Forget]) -> Changed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    memory = await writer.find(given.id, judging=caller.has("reviewer"))
    check_confirmed(given.confirm)
    if given.mode == "retract":
        return await _changed(writer, await writer.retract(memory, given.reason, given.branch))
    if given.branch:
        raise FleetmemError("invalid", "branch: goes only with the mode retract.")
    memories.check_author(await writer.find(given.id, judging=True), caller)
    if given.mode == "reject":
        memory = await reject(runtime, writer, given.id, given.reason)
    elif await writer.is_first_try(memory) and memory.status != "erased":
        job = Job(
            runtime, writer.journal, caller.tenant, await planned(runtime, caller.principal, memory=given.id)
        )
        await job.start()
        return Changed(id=memory.id, status="erasing", erasure_id=job.erasure.id)
    return await _changed(writer, memory)


async def restore(runtime: Runtime, request: Request[Restore]) -> Changed:
    writer, caller, given = Writer(runtime, request), request.caller, request.arguments
    memory = await writer.find(given.id, judging=caller.has("reviewer"))
    if heir := await writer.shadows.heir(memory, given.branch):
        await writer.shadows.change(heir, memory.id, branches.lift)
        return await _changed(writer, memory)
    await writer.find(given.id, judging=True)
    book = await rulebook(runtime.log, caller.tenant)
    # By id as well, since an erased memory's text is not known.
    rules = {
        *book.rejections_of(runtime.hasher, memory),
        *(r for r in book.rules.values() if r.memory == memory.id),
    }
    if rules:
        memories.check_lifting(caller)
    if not (rules and memory.status == "erased"):
        memory = await writer.change(given.id, lambda it: memories.restore(it, caller, given.reason))
    for rule in rules if memory.trust != "rejected" else ():
        await set_rule(writer.journal, caller.tenant, rule, imposed=False)
    return await _changed(writer, memory)


async def _changed(writer: Writer, memory: Memory) -> Changed:
    return Changed(id=memory.id, status=await writer.status(memory), erasure_id=memory.erasure)
