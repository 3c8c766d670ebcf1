"""Wires the delivery service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fleetmem_bus import rpc
from fleetmem_delivery.handlers import Polls
from fleetmem_delivery.settings import DeliverySettings
from fleetmem_delivery.webhooks import Webhooks
from fleetmem_runtime.operations import serving
from fleetmem_runtime.runtime import Runtime, in_background
from fleetmem_runtime.settings import load


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    settings = load(DeliverySettings)
    polls, webhooks = Polls(runtime, settings.max_waiting), Webhooks(runtime, settings)
    async with (
        in_background(webhooks.run()),
        rpc.answering(runtime.client, runtime.tracing, runtime.service, webhooks.responders()),
        serving(runtime, polls.handlers()),
    ):
        try:
            yield
        finally:
            polls.close()
