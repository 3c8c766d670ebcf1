"""Works through a work queue, each subject in order, without ever being delivered one of its messages.

This is for a stream that outsiders publish to. nats-py takes a delivered `Status` header for the server's own,
and a malformed header block ends its read loop. A message that is read with a request comes wrapped in JSON.
"""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

import nats.errors
from opentelemetry.trace import SpanKind

from fleetmem_bus.consumers import BATCHES, LAG, PENDING
from fleetmem_bus.replicas import Replicas
from fleetmem_bus.streams import Stream
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import FleetmemError
from fleetmem_telemetry.tracing import Tracing

logger = logging.getLogger(__name__)

MessageT = TypeVar("MessageT")

_AT_ONCE = 64
_DELIVERY_CONFIG = {"ack_wait": 3 * 10**9, "max_ack_pending": 2_048, "headers_only": True}
"""During a rolling upgrade, older replicas still take deliveries from the same consumer."""
_POLL_SECONDS = 0.025
_SUBJECTS_LISTED_PER_SECOND = 5_000
_MEASURE_SECONDS = 1


@dataclass(frozen=True)
class SubjectConsumer(Generic[MessageT]):
    """Each subject is worked by one of the replicas that share `name`."""

    stream: Stream
    name: str
    oldest: Callable[[str], Awaitable[MessageT | None]]
    """Reads a subject's oldest message."""
    handle: Callable[[MessageT], Awaitable[None]]
    """Must delete the message when it is done, and be safe to repeat, also by two replicas at once."""
    wait_seconds: int = 2
    """How often an empty stream is checked, in case a wake-up was lost."""
    _working: set[str] = field(default_factory=set, init=False)
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE), init=False)

    async def run(self, tracing: Tracing) -> None:
        """Until cancelled. A message that fails is retried in place, so nothing is skipped."""
        replicas = Replicas(self.stream.client, f"{self.stream.name}.{self.name}")
        async with replicas.joined(), asyncio.TaskGroup() as group:
            group.create_task(self._measure())
            async for subjects in self._waiting_subjects():
                for subject in subjects:
                    if subject not in self._working and replicas.owns(subject):
                        self._working.add(subject)
                        group.create_task(self._drain(tracing, replicas, subject))

    async def _waiting_subjects(self) -> AsyncIterator[list[str]]:
        """Lists them again and again while the stream has messages, and blocks while it is empty."""
        while True:
            try:
                await self._create()
                while True:
                    yield (subjects := await self.stream.subjects(">"))
                    await asyncio.sleep(_POLL_SECONDS + len(subjects) / _SUBJECTS_LISTED_PER_SECOND)
                    if not subjects:
                        await self._wait_for_message()
            except (nats.errors.Error, FleetmemError) as error:
                logger.warning(
                    "A consumer lost its stream", extra={"consumer": self.name, "cause": str(error)}
                )
                await asyncio.sleep(1)

    async def _wait_for_message(self) -> None:
        """No message fits in one byte. As soon as there is one, the server keeps it and answers with a status."""
        pull = json.dumps({"batch": 1, "max_bytes": 1, "expires": self.wait_seconds * 10**9}).encode()
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{self.stream.name}.{self.name}"
        await self.stream.client.request(subject, pull, timeout=self.wait_seconds + 1)

    async def _create(self) -> None:
        """The durable consumer serves only to wake this one, and to show its backlog to operators."""
        config = {"durable_name": self.name, "ack_policy": "explicit", **_DELIVERY_CONFIG}
        request = json.dumps({"stream_name": self.stream.name, "config": config}).encode()
        await self.stream.request(f"$JS.API.CONSUMER.DURABLE.CREATE.{self.stream.name}.{self.name}", request)

    async def _drain(self, tracing: Tracing, replicas: Replicas, subject: str) -> None:
        """Gives up its slot after each message, so that a long backlog starves no other subject."""
        has_more = True
        while has_more:
            async with self._slots:
                has_more = await self._take_oldest(tracing, replicas, subject)
        self._working.remove(subject)

    async def _take_oldest(self, tracing: Tracing, replicas: Replicas, subject: str) -> bool:
        """False if the subject is empty, or has passed to another replica."""
        backoff = pauses(0.1, 2)
        while replicas.owns(subject):
            try:
                if (message := await self.oldest(subject)) is None:
                    return False
                with (
                    tracing.span(f"consume {self.stream.name} {self.name}", kind=SpanKind.CONSUMER),
                    BATCHES.timing(stream=self.stream.name, consumer=self.name),
                ):
                    # In a task of its own, which a failed TaskGroup may leave marked as cancelling.
                    await asyncio.ensure_future(self.handle(message))
                return True
            except Exception:
                logger.exception("A message failed and will be retried", extra={"consumer": self.name})
            await asyncio.sleep(next(backoff))
        return False

    async def _measure(self) -> None:
        while True:
            with suppress(FleetmemError):
                state = (await self.stream.info())["state"]
                waiting = state["messages"]
                age = time.time() - datetime.fromisoformat(state["first_ts"]).timestamp() if waiting else 0
                LAG.set(max(age, 0), stream=self.stream.name, consumer=self.name)
                PENDING.set(waiting, stream=self.stream.name, consumer=self.name)
            await asyncio.sleep(_MEASURE_SECONDS)
