"""Wires the indexing service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fleetmem_indexing.generation_manager import GenerationManager
from fleetmem_indexing.handlers import Upkeep
from fleetmem_runtime.indexes import shared_indexes
from fleetmem_runtime.operations import serving
from fleetmem_runtime.runtime import Runtime, in_background
from fleetmem_store.generations import ARMS


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    indexes = await shared_indexes(runtime)
    managers = {arm: GenerationManager(runtime, indexes, arm) for arm in ARMS}
    # Before the service counts as started, so that the first recall finds its indexes.
    await asyncio.gather(*(manager.step() for manager in managers.values()))
    async with (
        in_background(*(manager.run() for manager in managers.values())),
        serving(runtime, Upkeep(runtime.store.all_tenants, indexes, managers).handlers()),
    ):
        yield
