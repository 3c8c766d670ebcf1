"""Loads pairs of memories that overlap."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from fleetmem_contracts.events.overlaps import Overlap, ends_in
from fleetmem_store.codec import Undecodable
from fleetmem_store.domain.judging import in_force
from fleetmem_store.log import Log
from fleetmem_store.rules import rulebook

MAX_PAIRS = 100
"""Of one memory, that are read."""


async def pairs_of(
    log: Log, memories: Collection[str], most: int | None = MAX_PAIRS
) -> dict[str, list[Overlap]]:
    """For each: the pairs in which it is the older, and those with a mirror in which it is the newer."""
    patterns = {each: Overlap.subject(log.tenant, each, "*") for each in memories}
    listings = await log.listings(patterns.values())
    ends = {
        each: [ends_in(name) for name in sorted(listings[pattern])[:most]]
        for each, pattern in patterns.items()
    }
    pairs = await pairs_at(log, (each for own in ends.values() for each in own))
    return {memory: [pairs[each] for each in own if each in pairs] for memory, own in ends.items()}


async def pairs_at(log: Log, ends: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Overlap]:
    """Those that exist, with the verdicts that count. One that cannot be decoded is left out."""
    names = {each: Overlap.subject(log.tenant, *each) for each in ends}
    if not names:
        return {}
    await log.prefetch(list(names.values()))
    rules, found = await rulebook(log), {}
    for each, name in names.items():
        with suppress(Undecodable):
            if stored := await log.last(Overlap, name):
                found[each] = in_force(stored.state, rules)
    return found
