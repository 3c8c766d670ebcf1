"""The streams' sizes. They are read here because a backlog matters most when its own service is down."""

import asyncio
from contextlib import suppress

from nats.aio.client import Client

from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_telemetry.metrics import Gauge

_MESSAGES = Gauge("stream_messages", "Messages that a stream holds. In a work queue, its backlog.", "stream")
_BYTES = Gauge("stream_bytes", "The size of one copy of a stream.", "stream")
_SECONDS = 5


async def watch_streams(client: Client) -> None:
    while True:
        with suppress(FleetmemError):
            listing = await Stream(client, subjects.LOG).request("$JS.API.STREAM.LIST", b"")
            for stream in listing["streams"] or ():
                _MESSAGES.set(stream["state"]["messages"], stream=stream["config"]["name"])
                _BYTES.set(stream["state"]["bytes"], stream=stream["config"]["name"])
        await asyncio.sleep(_SECONDS)
