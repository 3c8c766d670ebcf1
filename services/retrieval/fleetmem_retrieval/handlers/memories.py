"""Reading by id, listing, and `whoami`."""

from functools import partial
from typing import Any

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.operations import reading
from fleetmem_contracts.operations.reading import (
    Degradation,
    Filters,
    GetMemory,
    Identity,
    LinkView,
    Listing,
    ListMemories,
    MemoryWithHistory,
    SettledPair,
    SpaceSummary,
    WhoAmI,
)
from fleetmem_retrieval import paging
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.filters import When, all_filters, index_filter
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import StageFailed
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.screening import screen
from fleetmem_store.domain.judging import can_overlap
from fleetmem_store.overlaps import pairs_of

_MAX_SPACES = 1_000


def handlers(context: Context) -> list[Handler[Any, Any]]:
    return [
        Handler(reading.GET_MEMORY, get_memory),
        Handler(reading.LIST_MEMORIES, partial(list_memories, context)),
        Handler(reading.WHOAMI, partial(whoami, context)),
    ]


async def get_memory(request: Request[GetMemory]) -> MemoryWithHistory:
    gate = Gate(request.reach)
    return await gate.release_whole(await gate.find(request.arguments.id), history=request.arguments.history)


async def list_memories(context: Context, request: Request[ListMemories]) -> Listing:
    given, tenant, gate = request.arguments, request.caller.tenant, Gate(request.reach)
    spaces = [space.id for space in await gate.spaces([given.space])]
    when: When = (
        "true" if given.as_of else "ever" if given.include_past else "true" if given.known_at else "active"
    )
    nominated = gate.inheritance.active if when == "active" else when
    where = index_filter(context.indexes.vocabulary, tenant, spaces, given, nominated, gate.now)
    admit = partial(gate.admit, given=given, when=when)
    page = await paging.newest(
        context,
        gate.log,
        all_filters(
            context.indexes.vocabulary, tenant, where, given, inherits=bool(gate.inheritance.through)
        ),
        admit,
        given.limit,
        given.cursor,
    )
    gate.uncount(page.beyond)
    views = await gate.release(page.items)
    served = [
        (view, judged) for view, judged in zip(views, page.items, strict=True) if view.content is not None
    ]
    links = [
        LinkView(**dict(link))
        for view, judged in (served if given.links else ())
        for link, _ in await gate.links(judged.memory)
        if link.source == view.id
    ]
    return Listing(
        memories=[view for view, _ in served],
        links=links if given.links else None,
        verdicts=await _verdicts(gate, [judged.memory for _, judged in served]) if given.links else None,
        next_cursor=page.next_cursor,
        degraded=page.degraded + gate.inheritance.degraded,
        withheld=gate.withheld,
    )


async def _verdicts(gate: Gate, memories: list[Memory]) -> list[SettledPair]:
    """Those that count, where the caller could be served the newer memory too."""
    pairs = await pairs_of(gate.log, [memory.id for memory in memories if can_overlap(memory)], None)
    settled = [
        SettledPair(older=pair.older, newer=pair.newer, verdict=pair.verdict.says)
        for identity, own in pairs.items()
        for pair in own
        if pair.verdict and pair.older == identity
    ]
    newer = await gate.beside([pair.newer for pair in settled], Filters(), "ever")
    served = {judged.memory.id for judged in newer}
    return [pair for pair in settled if pair.newer in served]


async def whoami(context: Context, request: Request[WhoAmI]) -> Identity:
    caller, gate = request.caller, Gate(request.reach)
    spaces, omitted = await gate.reach.spaces(_MAX_SPACES)
    counts, degraded = await _counts(context, gate, spaces)
    if caller.about is not None:
        # Its principal's other private spaces may be named after other subjects.
        spaces = [each for each in spaces if not each.owner or counts.get(each.id)]
        omitted = 0
    summaries = [SpaceSummary(name=space.name, count=counts.get(space.id)) for space in spaces]
    return Identity(
        tenant=caller.tenant,
        principal=caller.principal,
        role=caller.role,
        default_space=caller.default_space,
        about=await _subject(context, caller),
        spaces=sorted(summaries, key=lambda summary: summary.name),
        spaces_omitted=omitted,
        degraded=degraded,
    )


async def _subject(context: Context, caller: Caller) -> str | None:
    """As the tenant's policy lets it be shown."""
    if caller.about is None:
        return None
    [clean] = await screen(context.runtime.client, caller, [Filters(about=caller.about)], "lookup")
    if isinstance(clean, FleetmemError):
        raise clean
    return clean.arguments.about


async def _counts(
    context: Context, gate: Gate, spaces: list[Space]
) -> tuple[dict[str, int], list[Degradation]]:
    tenant, given, counts = gate.caller.tenant, Filters(about=gate.caller.about), {}
    try:
        index = await context.lexical.reading(gate.log, None)
        for space in spaces:
            where = index_filter(context.indexes.vocabulary, tenant, [space.id], given, "live", gate.now)
            counts[space.id] = await index.ask(index.index.count(where))
    except StageFailed as failure:
        return {}, [failure.degradation]
    return counts, index.lag
