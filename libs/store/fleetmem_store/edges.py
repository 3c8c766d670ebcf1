"""Edges from a memory: to what was derived from it, and to what was written to replace it."""

from collections.abc import AsyncIterator, Collection

from fleetmem_contracts import subjects
from fleetmem_contracts.events.erasures import Derivation, Revision
from fleetmem_store.log import Log

_ASKED_ONE_BY_ONE = 20


async def derived_from(log: Log, sources: Collection[str]) -> AsyncIterator[list[Derivation]]:
    """Follows derivations one level at a time, with one edge to each derived memory.

    A level is looked up only when it is asked for.
    """
    seen, level = set(sources), set(sources)
    while level:
        edges = {name.rpartition(".")[2]: name for name in await _from(log, Derivation.aggregate, level)}
        level = edges.keys() - seen
        seen |= level
        yield [stored.state for stored in await log.each(Derivation, [edges[each] for each in sorted(level)])]


async def revisions_of(log: Log, memories: Collection[str]) -> list[Revision]:
    """Committed or not."""
    names = await _from(log, Revision.aggregate, set(memories))
    return [stored.state for stored in await log.each(Revision, names)]


async def _from(log: Log, aggregate: str, starts: set[str]) -> list[str]:
    found = []
    for start in sorted(starts) if len(starts) <= _ASKED_ONE_BY_ONE else ["*"]:
        found += await log.subjects(subjects.aggregate(aggregate, log.tenant, start, "*"))
    return [name for name in found if name.split(".")[-2] in starts]
