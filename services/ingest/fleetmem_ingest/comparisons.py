"""Asks retrieval which memories a new one is like."""

from contextlib import suppress
from typing import Literal

from fleetmem_bus import rpc
from fleetmem_contracts.comparisons import Comparison, Resemblance
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.reach import Reach

_SECONDS = 8
_COMPARED_CHARACTERS = 2_000


async def compare(
    runtime: Runtime, reach: Reach, draft: Memory, question: Literal["rejected_like", "near_matches"]
) -> list[str]:
    text = draft.wording[:_COMPARED_CHARACTERS]
    asked = Comparison(
        caller=reach.caller,
        id=draft.id,
        space=draft.space.scope,
        text=text,
        about=draft.text.about,
        barrier=await reach.log.barrier(),
    )
    return (await rpc.ask(runtime.client, "retrieval", question, asked, Resemblance, _SECONDS)).memories


async def near_matches(runtime: Runtime, reach: Reach, draft: Memory) -> list[str] | None:
    """None in an outage, which must not fail a write."""
    with suppress(FleetmemError):
        return await compare(runtime, reach, draft, "near_matches")
    return None
