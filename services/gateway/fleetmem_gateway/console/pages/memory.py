"""One memory: its versions, what it is tied to, and who was served it."""

import asyncio
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Relation
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.operations.reading import GET_MEMORY, MemoryWithHistory, Served
from fleetmem_contracts.operations.review import INSPECT_MEMORY, Inspected
from fleetmem_gateway.console.page_context import PageContext, View
from fleetmem_gateway.console.pages.audit import latest

_VERSIONS_EACH_WAY = 5
_QUOTED = 12
"""So many of the memories that it is tied to are shown with their text. The rest are links."""
_RELATIONS: dict[Relation, tuple[str, str]] = {
    "supports": ("Supports", "Supported by"),
    "contradicts": ("Contradicts", "Contradicted by"),
    "caused_by": ("Caused by", "Caused"),
    "derived_from": ("Derived from", "Led to"),
    "summarises": ("Summarises", "Summarised by"),
    "continues": ("Continues", "Continued by"),
    "related_to": ("Related to", "Related to"),
}
"""As read from a link's source, and from its target."""


def reader(context: PageContext) -> Operation[Any, Any]:
    return INSPECT_MEMORY if context.may(INSPECT_MEMORY) else GET_MEMORY


async def memory(context: PageContext) -> View:
    found = await _whole(context)
    ties = _ties(found)
    quoted = list(dict.fromkeys(other for _, other in ties))[:_QUOTED]
    earlier, later, others = await asyncio.gather(
        _versions(context, found, "supersedes"),
        _versions(context, found, "superseded_by"),
        asyncio.gather(*(context.attempt(reader(context), id=other) for other in quoted)),
    )
    return View(
        "memory",
        memory=found,
        offers=_offers(context, found),
        versions=[*reversed(later), found, *earlier],
        ties=ties,
        others=dict(zip(quoted, others, strict=True)),
    )


async def served(context: PageContext) -> View:
    found = await _whole(context)
    page = await latest(context, memory=found.id, kind="call", **context.given("cursor"))
    serving = [name for name, operation in registry().items() if issubclass(operation.result, Served)]
    return View("served", page, memory=found, offers=_offers(context, found), serving=serving)


async def _whole(context: PageContext) -> MemoryWithHistory:
    if context.may(INSPECT_MEMORY):
        return await context.ask(INSPECT_MEMORY, **context.given("id"))
    return await context.ask(GET_MEMORY, history=True, **context.given("id"))


async def _versions(context: PageContext, start: MemoryWithHistory, way: str) -> list[MemoryWithHistory]:
    """Nearest first. Text that has returned makes a ring, which is followed once."""
    chain = [start]
    while (following := getattr(chain[-1], way)) and len(chain) <= _VERSIONS_EACH_WAY:
        if any(each.id == following for each in chain):
            break
        if isinstance(version := await context.attempt(reader(context), id=following), FleetmemError):
            break
        chain.append(version)
    return chain[1:]


def _ties(found: MemoryWithHistory) -> list[tuple[str, str]]:
    """How each other memory bears on this one, and its id."""
    links = [
        (_RELATIONS[link.relation][0], link.target)
        if link.source == found.id
        else (_RELATIONS[link.relation][1], link.source)
        for link in found.links
    ]
    derived = found.derived if isinstance(found, Inspected) else []
    return [*(("Source", each) for each in found.sources), *links, *(("Derived", each) for each in derived)]


def _offers(context: PageContext, found: MemoryWithHistory) -> list[str]:
    """The actions that are likely to be allowed."""
    caller = context.caller
    is_own, is_judge = found.author == caller.principal, caller.has("reviewer")
    if found.status in ("erasing", "erased") or not (is_judge or (is_own and caller.has("writer"))):
        return []
    if found.status == "retracted":
        return ["restore", "erase"]
    is_held = found.trust == "quarantined"
    is_writable = not isinstance(found, Inspected) or found.owner in (None, caller.principal)
    offered = {
        "revise": found.status != "superseded" and is_writable and not is_held,
        "approve": is_judge and not is_own and found.trust != "verified",
        "release": is_judge and not is_own and is_held,
        "quarantine": is_judge and not is_held,
        "retract": True,
        "reject": is_judge or not found.space.startswith("room:"),
        "erase": True,
    }
    return [name for name, is_offered in offered.items() if is_offered]
