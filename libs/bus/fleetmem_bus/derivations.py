"""What was derived from a memory."""

from collections.abc import AsyncIterator, Collection

from fleetmem_bus.log import Log
from fleetmem_contracts import subjects
from fleetmem_contracts.events.erasures import Derivation

_ASKED_ONE_BY_ONE = 20


async def derived_from(log: Log, tenant: str, sources: Collection[str]) -> AsyncIterator[list[Derivation]]:
    """An edge to each derived memory, a remove at a time. Each remove is looked up only when asked for."""
    seen, level = set(sources), set(sources)
    while level:
        edges: dict[str, str] = {}
        for source in level if len(level) <= _ASKED_ONE_BY_ONE else ["*"]:
            for subject in await log.stream.subjects(
                subjects.aggregate(Derivation.aggregate, tenant, source, "*")
            ):
                *_, parent, child = subject.split(".")
                if parent in level and child not in seen:
                    edges[child] = subject
        level = set(edges)
        seen |= level
        yield [stored.state for stored in await log.each(Derivation, list(edges.values()))]
