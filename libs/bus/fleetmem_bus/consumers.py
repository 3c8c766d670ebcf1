"""Durable consumers, shared by a service's replicas. Delivery is at least once."""

import asyncio
import json
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import nats.errors
from nats.aio.msg import Msg
from opentelemetry.trace import SpanKind

from fleetmem_bus.pace import Pace
from fleetmem_bus.streams import NO_CONSUMER, Record, Stream
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import FleetmemError
from fleetmem_telemetry.metrics import Gauge, Timer
from fleetmem_telemetry.tracing import Tracing

logger = logging.getLogger(__name__)

_ACK_WAIT_SECONDS = 3
"""How soon a dead replica's messages go to another. A live one keeps its own by saying so."""
_PULL_SECONDS = 2
_SILENCE_SECONDS = 1
_NO_MORE = ("404", "408")

_Pull = Callable[[dict[str, int]], Awaitable[list[Msg]]]

BATCHES = Timer("batches", "A consumer's attempts at a batch.", "stream", "consumer")
LAG = Gauge(
    "consumer_lag_seconds", "The age of the oldest message in a consumer's hands.", "stream", "consumer"
)
PENDING = Gauge(
    "consumer_pending", "Messages left for a consumer, as of its last fetch.", "stream", "consumer"
)


@dataclass(frozen=True, slots=True)
class Delivery(Record):
    headers: dict[str, str]


@dataclass(frozen=True)
class Consumer:
    stream: Stream
    name: str
    handle: Callable[[Sequence[Delivery]], Awaitable[None]]
    """Gets a batch in stream order. Replicas and redeliveries can put batches out of order."""
    batch: int = 128
    pace: Pace = field(default_factory=Pace)
    subject: str | None = None
    at_once: int = 1
    """Batches in hand while there is a backlog of full ones."""

    async def run(self, tracing: Tracing) -> None:
        """Until cancelled. A batch that fails is retried in place, so nothing is skipped."""
        while True:
            try:
                await self._create()
                client, arrived = self.stream.client, asyncio.Queue[Msg]()
                inbox = await client.subscribe(client.new_inbox(), cb=arrived.put)
                try:
                    await self._work(tracing, partial(self._pull, inbox.subject, arrived))
                finally:
                    self._measure([])
                    # Its error on a closed connection would take the place of a cancellation.
                    with suppress(nats.errors.Error):
                        await inbox.unsubscribe()
            except (nats.errors.Error, FleetmemError) as error:
                logger.warning(
                    "A consumer lost its stream", extra={"consumer": self.name, "cause": str(error)}
                )
                await asyncio.sleep(1)

    async def _create(self) -> None:
        config: dict[str, object] = {
            "durable_name": self.name,
            "ack_policy": "explicit",
            "ack_wait": _ACK_WAIT_SECONDS * 10**9,
            "max_ack_pending": 32 * self.batch,
            "filter_subject": self.subject or "",
        }
        # A restore makes it start where the backup's had come to, and NATS lets no update change that.
        info = await self.stream.request(
            f"$JS.API.CONSUMER.INFO.{self.stream.name}.{self.name}", b"", NO_CONSUMER
        )
        if start := info.get("config", {}).get("opt_start_seq"):
            config |= {"deliver_policy": "by_start_sequence", "opt_start_seq": start}
        request = json.dumps({"stream_name": self.stream.name, "config": config}).encode()
        await self.stream.request(f"$JS.API.CONSUMER.DURABLE.CREATE.{self.stream.name}.{self.name}", request)

    async def _work(self, tracing: Tracing, pull: _Pull) -> None:
        in_hand: deque[asyncio.Task[None]] = deque()
        try:
            while True:
                # One message, and then what else is there: a plain pull would wait for a full batch.
                if not (messages := await pull({"batch": 1, "expires": _PULL_SECONDS * 10**9})):
                    self._measure([])
                    continue
                with self.pace.holding_batch():
                    messages += await self._rest_of_batch(messages[0], pull)
                    self._measure(messages)
                    in_hand.append(asyncio.create_task(self._deliver(tracing, messages)))
                    has_backlog = len(messages) == self.batch and messages[-1].metadata.num_pending
                    while len(in_hand) >= (self.at_once if has_backlog else 1):
                        await in_hand[0]
                        in_hand.popleft()
        finally:
            for task in in_hand:
                task.cancel()
            await asyncio.gather(*in_hand, return_exceptions=True)

    async def _rest_of_batch(self, first: Msg, pull: _Pull) -> list[Msg]:
        metadata = first.metadata
        has_lingered = metadata.num_pending < self.batch and await self.pace.linger()
        # Redeliveries are not counted as pending, and come in runs.
        if self.batch > 1 and (metadata.num_pending or has_lingered or metadata.num_delivered > 1):
            return await pull({"batch": self.batch - 1, "no_wait": True})
        return []

    async def _pull(self, inbox: str, arrived: asyncio.Queue[Msg], request: dict[str, int]) -> list[Msg]:
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{self.stream.name}.{self.name}"
        await self.stream.client.publish(subject, json.dumps(request).encode(), inbox)
        messages: list[Msg] = []
        # A server that restarts forgets the pull, and says nothing.
        with suppress(TimeoutError):
            async with asyncio.timeout(request.get("expires", 0) / 10**9 + _SILENCE_SECONDS):
                while len(messages) < request["batch"] and (message := await arrived.get()).reply:
                    messages.append(message)
                # Only a status has nowhere to reply to.
                if not message.reply and (message.headers or {}).get("Status") not in _NO_MORE:
                    raise self.stream.unavailable((message.headers or {}).get("Description", "no consumer"))
        return messages

    async def _deliver(self, tracing: Tracing, messages: list[Msg]) -> None:
        found = (Delivery(m.metadata.sequence.stream, m.subject, m.data, m.headers or {}) for m in messages)
        batch = sorted(
            {delivery.seq: delivery for delivery in found}.values(), key=lambda delivery: delivery.seq
        )
        holding = asyncio.create_task(self._hold(messages))
        try:
            for pause in pauses(0.1, 2):
                if await self._attempt(tracing, batch):
                    break
                await asyncio.sleep(pause)
        finally:
            holding.cancel()
        self.pace.note_handled([delivery.seq for delivery in batch])
        for message in messages:
            await message.ack()

    async def _attempt(self, tracing: Tracing, batch: list[Delivery]) -> bool:
        # A batch continues its last message's trace, and links to the others.
        *others, parent = (delivery.headers for delivery in batch)
        name = f"consume {self.stream.name} {self.name.rpartition('_')[0] or self.name}"
        try:
            with (
                tracing.span(name, parent=parent, links=others, kind=SpanKind.CONSUMER),
                BATCHES.timing(stream=self.stream.name, consumer=self.name),
            ):
                # In a task of its own. Before Python 3.13, a TaskGroup that fails leaves its task marked as
                # cancelling, and nats-py would then take the next lost connection for a cancellation.
                await asyncio.ensure_future(self.handle(batch))
        except Exception:
            logger.exception("A batch failed and will be retried", extra={"consumer": self.name})
            return False
        return True

    async def _hold(self, messages: list[Msg]) -> None:
        while True:
            await asyncio.sleep(_ACK_WAIT_SECONDS / 3)
            self._measure(messages)
            with suppress(nats.errors.Error):
                for message in messages:
                    await message.in_progress()

    def _measure(self, in_hand: list[Msg]) -> None:
        lag, pending = 0.0, 0
        if in_hand:
            lag = max(time.time() - in_hand[0].metadata.timestamp.timestamp(), 0)
            pending = len(in_hand) + in_hand[-1].metadata.num_pending
        LAG.set(lag, stream=self.stream.name, consumer=self.name)
        PENDING.set(pending, stream=self.stream.name, consumer=self.name)
