"""What an erasure covers. It is found in the log itself, however the indexes stand."""

from collections.abc import AsyncIterator
from typing import get_args

from fleetmem_bus.log import Log, Stored, decode
from fleetmem_bus.scan import scan
from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import StateT
from fleetmem_contracts.events.erasures import Erasure
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Purpose, Space
from fleetmem_contracts.events.subscriptions import Subscriptions
from fleetmem_contracts.ids import annex_id
from fleetmem_contracts.labels import identity
from fleetmem_runtime.runtime import Runtime


async def selected(runtime: Runtime, tenant: str, erasure: Erasure) -> list[str]:
    """Forgotten and superseded memories too, and the text of a revision that lost its race."""
    if erasure.memory:
        return [erasure.memory]
    spaces = ["*"]
    if space := erasure.space:
        spaces = [space, *(annex_id(runtime.hasher, tenant, purpose, space) for purpose in get_args(Purpose))]
    return [each for space in spaces for each in await _selected_in(runtime, tenant, erasure, space)]


async def _selected_in(runtime: Runtime, tenant: str, erasure: Erasure, space: str) -> list[str]:
    found: dict[str, None] = {}
    pattern = subjects.aggregate(Memory.aggregate, tenant, space, "*")
    async for record in scan(runtime.log.stream, pattern, until=erasure.before):
        memory = decode(Memory, record).state
        if memory.status == "erased":
            found.pop(memory.id, None)
        elif memory.body and (
            erasure.about is None
            or erasure.about == identity(runtime.hasher, tenant, memory.body.about or "")
        ):
            found[memory.id] = None
    return list(found)


async def tombstones(runtime: Runtime, tenant: str, erasure: Erasure) -> AsyncIterator[tuple[int, Memory]]:
    """The `erased` events of this erasure, each with the sequence of the event before it."""
    pattern = subjects.aggregate(Memory.aggregate, tenant, ">")
    async for record in scan(runtime.log.stream, pattern, after=erasure.before):
        if (
            erasure.id.encode() in record.data
            and (stored := decode(Memory, record)).state.erasure == erasure.id
        ):
            yield int(stored.event.previous), stored.state


async def space_subjects(runtime: Runtime, tenant: str, erasure: Erasure) -> list[str]:
    """Of the private spaces that go whole. A room keeps its name, which its members' keys hold."""
    if not erasure.is_of_whole_spaces:
        return []
    return await runtime.log.stream.subjects(
        subjects.aggregate(Space.aggregate, tenant, "*", erasure.space or "*")
    )


async def subscriber_subjects(runtime: Runtime, tenant: str, erasure: Erasure) -> list[str]:
    """Subscriptions go only with their tenant."""
    return (
        await runtime.log.stream.subjects(Subscriptions.subject(tenant, "*")) if erasure.is_of_tenant else []
    )


async def erased_since(log: Log, kind: type[StateT], subject: str, seq: int) -> Stored[StateT] | None:
    """The subject's latest `erased` event, if that came after `seq`."""
    async for stored in log.back_from(await log.last(kind, subject)):
        if stored.seq > seq and stored.event.verb == "erased":
            return stored
    return None
