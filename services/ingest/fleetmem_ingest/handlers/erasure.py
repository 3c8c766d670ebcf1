"""`erase_memories`."""

from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from fleetmem_contracts.dead_letters import Mentions
from fleetmem_contracts.ids import ROOM_PREFIX
from fleetmem_contracts.labels import identity
from fleetmem_contracts.operations.erasure import ERASE_MEMORIES, EraseMemories, ErasureStarted
from fleetmem_ingest.domain import erasures, memories
from fleetmem_ingest.erasure.hiding import Job, planned
from fleetmem_ingest.erasure.selection import selected
from fleetmem_ingest.executor import Executor
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.codec import Undecodable
from fleetmem_store.edges import derived_from


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(ERASE_MEMORIES, partial(erase_memories, runtime))]


async def erase_memories(runtime: Runtime, request: Request[EraseMemories]) -> ErasureStarted:
    caller, given, writer = request.caller, request.arguments, Writer(runtime, request)
    of_room = (given.space or "").startswith(ROOM_PREFIX)
    erasures.check(caller, given, of_room=of_room)
    tenant, space = given.tenant or caller.tenant, None
    if given.id:
        # A reviewer may also erase one that cannot be decoded.
        with suppress(Undecodable) if caller.has("reviewer") else nullcontext():
            memories.check_author(await writer.find(given.id, judging=True), caller)
    elif given.space and caller.has("reviewer"):
        space = writer.reach.named(given.space, given.owner).id
    elif given.space:
        space = (await writer.reach.space(given.space, writing=True)).id
    about = identity(runtime.hasher, tenant, given.about) if given.about else None
    log = runtime.store.log_for(tenant)
    erasure = await planned(log, caller.principal, memory=given.id, about=about, space=space)
    if given.dry_run:
        chosen = await selected(log, erasure)
        derived = sum([len(level) async for level in derived_from(log, chosen)])
        return ErasureStarted(erasure_id=None, memories=len(chosen), derived=derived)
    if not given.id and (caller.has("reviewer") or not given.about):
        # Letters that no stored memory leads to. The erasure itself keeps only hashes of these names.
        await runtime.store.dead_letters.erase(tenant, _mentions(given, writer))
    job = Job(Executor.of(request, log), erasure)
    await job.start()
    return ErasureStarted(erasure_id=erasure.id, memories=job.erasure.memories, derived=job.erasure.derived)


def _mentions(given: EraseMemories, writer: Writer) -> Mentions | None:
    if given.about:
        return Mentions(about=given.about)
    if given.space:
        space = writer.reach.named(given.space, given.owner)
        return Mentions(spaces=[(space.owner, space.name)])
    return None
