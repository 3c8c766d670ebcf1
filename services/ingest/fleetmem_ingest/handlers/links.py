"""`link` and `unlink`."""

from functools import partial
from typing import Any

from fleetmem_contracts.events.memories import Link
from fleetmem_contracts.operations.links import LINK, UNLINK, Linked, LinkMemories
from fleetmem_ingest.domain import links
from fleetmem_ingest.domain.plans import amend_memory
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(LINK, partial(link, runtime)), Handler(UNLINK, partial(unlink, runtime))]


async def link(runtime: Runtime, request: Request[LinkMemories]) -> Linked:
    writer, wanted = Writer(runtime, request), _link(request)
    source, target = await writer.find(wanted.source), await writer.find(wanted.target)
    await writer.reach.space(source.space.name, writing=True)
    changes = [links.add(end, wanted) for end in (source, target)]
    await writer.link(wanted)
    return Linked(**dict(source.held(wanted) or wanted), changed=any(changes))


async def unlink(runtime: Runtime, request: Request[LinkMemories]) -> Linked:
    writer, unwanted = Writer(runtime, request), _link(request)
    source = await writer.find(unwanted.source, judging=True)
    target = await writer.find(unwanted.target, judging=request.caller.has("reviewer"))
    remove = partial(links.remove, link=unwanted, caller=request.caller)
    await writer.executor.perform(amend_memory(source.id, remove), amend_memory(target.id, remove))
    held = source.held(unwanted)
    return Linked(**dict(held or unwanted), changed=held is not None)


def _link(request: Request[LinkMemories]) -> Link:
    given = request.arguments
    return Link(
        source=given.id, relation=given.relation, target=given.target, author=request.caller.principal
    )
