"""Memories' usefulness. A tenant that gives no feedback pays almost nothing."""

from collections.abc import Iterable
from contextlib import suppress

from fleetmem_contracts.events.usefulness import Usefulness
from fleetmem_store.codec import Undecodable
from fleetmem_store.log import Log


async def usefulness_of(log: Log, ids: Iterable[str]) -> dict[str, float]:
    """Of those that have feedback."""
    if not (rated := await log.listing(Usefulness.subject(log.tenant, "*"))):
        return {}
    names = [name for each in ids if (name := Usefulness.subject(log.tenant, each)) in rated]
    await log.prefetch(names)
    found = {}
    for name in names:
        # Feedback only orders hits, so none is no harm.
        with suppress(Undecodable):
            if stored := await log.last(Usefulness, name):
                found[stored.state.memory] = stored.state.value
    return found
