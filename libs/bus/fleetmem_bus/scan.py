"""Reads a range of a stream in order, in flat memory."""

import json
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import nats.errors

from fleetmem_bus.streams import Record, Stream

_BATCH = 256
_PULL = json.dumps({"batch": _BATCH, "max_bytes": 2 * 2**20, "no_wait": True}).encode()
_ONE_BY_ONE = 16
"""Most scans are this short. In a cluster, making and deleting a consumer are writes on every server."""
_RUN = 256
"""The most messages that a backward scan holds."""
_SILENCE_SECONDS = 2
_IDLE_SECONDS = 30
"""After this the server drops the consumer of a reader that died or paused."""


async def scan(
    stream: Stream, subject: str, after: int = 0, until: int | None = None
) -> AsyncGenerator[Record]:
    """Each message on `subject`, which may hold wildcards, with `after < seq <= until`. Not for work queues.

    `until` defaults to the present head. Only the stream's leader can end a scan, so an outage raises
    `unavailable` and never shortens it. To leave early, use `contextlib.aclosing`.
    """
    until = await stream.head() if until is None else until
    got = 0
    while after < until and (first := await stream.next(subject, after)) and first.seq <= until:
        yield first
        after, got = first.seq, got + 1
        if got < _ONE_BY_ONE or after == until:
            continue
        async with aclosing(_pulled(stream, subject, after)) as records:
            async for record in records:
                if record.seq > until:
                    return
                yield record
                after = record.seq


async def scan_backwards(
    stream: Stream, subject: str, after: int = 0, until: int | None = None
) -> AsyncGenerator[Record]:
    """As `scan`, newest first. A stream is only read forwards, so this turns ever earlier runs round."""
    until, width = await stream.head() if until is None else until, 8
    while after < until:
        start = max(until - width, after)
        run: list[Record] = []
        async with aclosing(scan(stream, subject, start, until)) as records:
            while len(run) <= _RUN and (record := await anext(records, None)):
                run.append(record)
        if len(run) > _RUN:
            width //= 4
            continue
        for record in reversed(run):
            yield record
        until, width = start, width * (2 if len(run) <= _RUN // 2 else 1)


async def _pulled(stream: Stream, subject: str, after: int) -> AsyncGenerator[Record]:
    """An unbroken run of messages from an ephemeral consumer. It stops at the first doubt."""
    client, name = stream.client, f"scan_{uuid.uuid4().hex}"
    config = {
        "name": name,
        "filter_subject": subject,
        "deliver_policy": "by_start_sequence",
        "opt_start_seq": after + 1,
        "ack_policy": "none",
        "mem_storage": True,
        "num_replicas": 1,
        "inactive_threshold": _IDLE_SECONDS * 10**9,
    }
    request = json.dumps({"stream_name": stream.name, "config": config}).encode()
    created = await stream.request(f"$JS.API.CONSUMER.CREATE.{stream.name}.{name}", request)
    with suppress(nats.errors.Error, TimeoutError):
        inbox = await client.subscribe(client.new_inbox())
        try:
            pending, delivered = created["num_pending"], 0
            while pending:
                await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{stream.name}.{name}", _PULL, inbox.subject)
                for taken in range(_BATCH):
                    message = await inbox.next_msg(_SILENCE_SECONDS)
                    if not message.reply:
                        # A status: the batch is full by bytes or, when it comes first, there is no batch.
                        if taken:
                            break
                        return
                    metadata, delivered = message.metadata, delivered + 1
                    if metadata.sequence.consumer != delivered:
                        return
                    yield Record(metadata.sequence.stream, message.subject, message.data)
                    if not (pending := metadata.num_pending):
                        break
        finally:
            with suppress(nats.errors.Error):
                await inbox.unsubscribe()
                # The server ignores a request that names nowhere to reply.
                await client.publish(f"$JS.API.CONSUMER.DELETE.{stream.name}.{name}", b"", inbox.subject)
