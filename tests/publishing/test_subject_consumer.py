"""Replicas share a work queue without being delivered its messages."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from fleetmem_bus import topology
from fleetmem_bus.connection import connect
from fleetmem_bus.intake import Intake
from fleetmem_bus.settings import BusSettings
from fleetmem_bus.subject_consumer import SubjectConsumer
from fleetmem_contracts import subjects
from fleetmem_telemetry.tracing import Tracing
from tests.support.servers.nats import bare_nats


class Bus:
    def __init__(self, url, stack):
        self.url, self.stack, self.handled = url, stack, asyncio.Queue()

    async def connect(self):
        return await self.stack.enter_async_context(
            connect(BusSettings(nats_url=self.url, nats_password="unused"))
        )

    async def replica(self, name, **options):
        intake = Intake(await self.connect())

        async def handle(raw):
            await intake.stream.erase(raw.seq)
            self.handled.put_nowait((name, raw.subject, int(raw.data)))

        consumer = SubjectConsumer(intake.stream, "ingest", intake.oldest, handle, **options)
        task = asyncio.create_task(consumer.run(Tracing(name)))
        self.stack.push_async_callback(asyncio.wait, [task])
        self.stack.callback(task.cancel)
        return task

    async def send(self, publishers, events):
        for number in range(events):
            for publisher in range(publishers):
                await self.client.jetstream().publish(subjects.intake("t", f"p{publisher}"), b"%d" % number)

    async def take(self, count):
        async with asyncio.timeout(30):
            return [await self.handled.get() for _ in range(count)]

    async def consumer(self):
        return await self.client.jetstream().consumer_info(subjects.INTAKE, "ingest")


@pytest.fixture
async def bus(tmp_path):
    server = bare_nats(tmp_path)
    with server:
        async with AsyncExitStack() as stack:
            bus = Bus(server.url, stack)
            bus.client = await bus.connect()
            await topology.create_streams(bus.client, 1)
            yield bus


async def test_replicas_divide_the_subjects_and_handle_each_message_once_in_order(bus):
    await bus.replica("a")
    await bus.replica("b")
    await bus.send(publishers=30, events=3)

    handled = await bus.take(90)

    assert {name for name, _, _ in handled} == {"a", "b"}
    for subject in {subject for _, subject, _ in handled}:
        assert [number for _, each, number in handled if each == subject] == [0, 1, 2]


async def test_a_replica_takes_over_from_one_that_has_stopped(bus):
    leaving = await bus.replica("a")
    await bus.replica("b")
    await bus.send(publishers=1, events=1)
    await bus.take(1)
    leaving.cancel()

    await bus.send(publishers=20, events=1)

    assert {name for name, _, _ in await bus.take(20)} == {"b"}


async def test_a_message_ends_the_wait_and_is_not_delivered(bus):
    # Long enough that only the message can end the wait.
    await bus.replica("a", wait_seconds=600)
    for _ in range(3):
        await bus.send(publishers=1, events=1)
        await bus.take(1)
        async with asyncio.timeout(30):
            while not (await bus.consumer()).num_waiting:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    consumer = await bus.consumer()
    assert (consumer.delivered.consumer_seq, consumer.num_pending) == (0, 0)


async def test_what_an_earlier_release_was_delivered_and_left_is_handled(bus):
    config = {"ack_wait": 3, "max_ack_pending": 2_048, "headers_only": True}
    jetstream = bus.client.jetstream()
    await jetstream.add_consumer(subjects.INTAKE, durable_name="ingest", **config)
    await bus.send(publishers=1, events=3)
    await (await jetstream.pull_subscribe_bind("ingest", subjects.INTAKE)).fetch(2)

    await bus.replica("a")

    assert [number for _, _, number in await bus.take(3)] == [0, 1, 2]
    async with asyncio.timeout(30):
        while (consumer := await bus.consumer()).num_pending or consumer.num_ack_pending:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
