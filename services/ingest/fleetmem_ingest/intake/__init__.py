"""Published events: `queue` says whose turn it is, `events` performs one, `remains` keeps one that failed."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from fleetmem_bus import rpc
from fleetmem_bus.dead_letters import REPLAY
from fleetmem_bus.intake import Intake
from fleetmem_ingest.intake.events import Events
from fleetmem_ingest.intake.queue import Queue
from fleetmem_runtime.operations import Handler
from fleetmem_runtime.runtime import Runtime


@asynccontextmanager
async def taking_events(runtime: Runtime, handlers: Iterable[Handler[Any, Any]]) -> AsyncIterator[None]:
    events = Events(runtime, handlers)
    async with (
        runtime.background(Queue(Intake(runtime.client), events.handle).consumer().run(runtime.tracing)),
        rpc.answering(runtime.client, runtime.tracing, runtime.service, {REPLAY: events.replay}),
    ):
        yield
