"""Published events, from INTAKE to their outcomes or dead letters."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from fleetmem_bus import rpc
from fleetmem_bus.intake import Intake
from fleetmem_ingest.intake.events import Events
from fleetmem_ingest.intake.queue import Queue
from fleetmem_runtime.operations import Handler
from fleetmem_runtime.runtime import Runtime, in_background
from fleetmem_store.dead_letters import REPLAY


@asynccontextmanager
async def taking_events(runtime: Runtime, handlers: Iterable[Handler[Any, Any]]) -> AsyncIterator[None]:
    events = Events(runtime, handlers)
    async with (
        in_background(Queue(Intake(runtime.client), events.handle).consumer().run(runtime.tracing)),
        rpc.answering(runtime.client, runtime.tracing, runtime.service, {REPLAY: events.replay}),
    ):
        yield
