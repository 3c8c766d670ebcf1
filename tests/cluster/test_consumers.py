"""A consumer outlives its handler's failures and its server's."""

import asyncio

import nats

from fleetmem_bus.consumers import Consumer
from fleetmem_bus.streams import Stream
from fleetmem_telemetry.tracing import Tracing
from tests.support.servers.nats import bare_nats


async def test_a_consumer_whose_batch_once_failed_goes_on_after_a_restart_of_nats(tmp_path):
    server, handled, faults = bare_nats(tmp_path), asyncio.Queue(), [OSError()]

    async def record(batch):
        if faults:
            raise faults.pop()
        handled.put_nowait(batch[-1].data)

    async def handle(batch):
        async with asyncio.TaskGroup() as group:
            group.create_task(record(batch))

    with server:
        client = await nats.connect(server.url, reconnect_time_wait=0.2, max_reconnect_attempts=-1)
        await client.jetstream().add_stream(name="WORK", subjects=["work"])
        stream = Stream(client, "WORK")
        running = asyncio.create_task(Consumer(stream, "worker", handle).run(Tracing("worker")))
        try:
            await stream.publish("work", b"before", "1")
            assert await asyncio.wait_for(handled.get(), 30) == b"before"
            while await stream.handled("worker") < 1:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            server.kill()
            server.launch()
            await asyncio.to_thread(server.wait_ready)
            await stream.publish("work", b"after", "2")
            async with asyncio.timeout(30):
                while await handled.get() != b"after":
                    pass
        finally:
            running.cancel()
            await client.close()
