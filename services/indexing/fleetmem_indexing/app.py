"""Wires the indexing service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fleetmem_bus.generations import ARMS
from fleetmem_indexing.handlers import Upkeep
from fleetmem_indexing.keeper import Keeper
from fleetmem_runtime.indexes import shared_indexes
from fleetmem_runtime.operations import serving
from fleetmem_runtime.runtime import Runtime


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    indexes = await shared_indexes(runtime)
    keepers = {arm: Keeper(runtime, indexes, arm) for arm in ARMS}
    # Before the service counts as started, so that the first recall finds its indexes.
    await asyncio.gather(*(keeper.step() for keeper in keepers.values()))
    async with (
        runtime.background(*(keeper.run() for keeper in keepers.values())),
        serving(runtime, Upkeep(runtime.log.stream, indexes, keepers).handlers()),
    ):
        yield
