"""Wires the redaction service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fleetmem_bus import rpc
from fleetmem_redaction.hooks import installed
from fleetmem_redaction.screener import screen
from fleetmem_runtime.hooks import hook_settings
from fleetmem_runtime.runtime import Runtime


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    async with installed(hook_settings()) as hooks:
        responders: dict[str, rpc.Responder] = {
            "screen": partial(screen, runtime),
            "hooks": hooks.run,
            "hooked": hooks.presence,
        }
        async with rpc.answering(runtime.client, runtime.tracing, runtime.service, responders):
            yield
