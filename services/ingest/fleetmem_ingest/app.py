"""Wires the ingest service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fleetmem_ingest import handlers
from fleetmem_ingest.erasure.eraser import Eraser
from fleetmem_runtime.operations import handlers_in, serving
from fleetmem_runtime.runtime import Runtime


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    async with runtime.background(Eraser(runtime).run()), serving(runtime, handlers_in(handlers, runtime)):
        yield
