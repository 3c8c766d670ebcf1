"""Questions whose asker waits: request and reply, with a queue group and a deadline. Nothing is stored."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from opentelemetry.trace import SpanKind
from pydantic import BaseModel

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError, Problem
from fleetmem_contracts.messages import Nothing
from fleetmem_telemetry.metrics import Timer
from fleetmem_telemetry.tracing import Tracing, carrier

logger = logging.getLogger(__name__)

ReplyT = TypeVar("ReplyT", bound=BaseModel)
Responder = Callable[[bytes], Awaitable[BaseModel]]

_DEADLINE = "Fleetmem-Deadline"
_PROBLEM = "Fleetmem-Problem"
_DRAIN_SECONDS = 20
_CLOCK_SKEW_SECONDS = 1
_REQUESTS = Timer("requests", "Requests that a service answered over NATS.", "service", "operation")


async def ask(
    client: Client, service: str, name: str, request: BaseModel, reply: type[ReplyT], seconds: float
) -> ReplyT:
    """Raises the responder's own error, or `unavailable`."""
    if not client.is_connected:
        raise FleetmemError("unavailable", "NATS is out of reach.", retry_after=1)
    headers = {**carrier(), _DEADLINE: f"{time.time() + seconds:.3f}"}
    try:
        message = await client.request(
            subjects.rpc(service, name), request.model_dump_json().encode(), timeout=seconds, headers=headers
        )
    except nats.errors.MaxPayloadError:
        raise FleetmemError("too_large", "The request is past the bus's limit of 16 MB. Send less.") from None
    except nats.errors.NoRespondersError:
        raise FleetmemError("unavailable", f"The {service} service is not running.", retry_after=1) from None
    except (nats.errors.Error, TimeoutError):
        raise FleetmemError("unavailable", f"The {service} service did not answer.", retry_after=1) from None
    if message.headers and _PROBLEM in message.headers:
        raise FleetmemError.from_problem(Problem.model_validate_json(message.data))
    return reply.model_validate_json(message.data)


async def answers(client: Client, service: str, seconds: float = 1) -> bool:
    """Whether a replica of the service is up."""
    try:
        await ask(client, service, "ping", Nothing(), Nothing, seconds)
    except FleetmemError:
        return False
    return True


@asynccontextmanager
async def answering(
    client: Client, tracing: Tracing, service: str, responders: Mapping[str, Responder]
) -> AsyncIterator[None]:
    """Answers concurrently. On leaving, takes no more requests and finishes those in hand."""
    running: set[asyncio.Task[None]] = set()

    async def dispatch(message: Msg) -> None:
        name = message.subject.rpartition(".")[2]
        task = asyncio.create_task(_answer(client, tracing, service, name, responders[name], message))
        running.add(task)
        task.add_done_callback(running.discard)

    subscriptions = [
        await client.subscribe(subjects.rpc(service, name), queue=service, cb=dispatch) for name in responders
    ]
    await client.flush()
    try:
        yield
    finally:
        with suppress(nats.errors.Error, TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                if client.is_connected:
                    await asyncio.gather(*(subscription.drain() for subscription in subscriptions))
                    await asyncio.gather(*running)
                    await client.flush()


async def _answer(
    client: Client, tracing: Tracing, service: str, name: str, responder: Responder, message: Msg
) -> None:
    headers = message.headers or {}
    seconds = float(headers.get(_DEADLINE, "inf")) + _CLOCK_SKEW_SECONDS - time.time()
    if seconds <= 0:
        # The asker has been told that it failed. Doing it now could undo what they did next.
        return
    try:
        with (
            tracing.span(f"{service} {name}", parent=headers, kind=SpanKind.SERVER),
            _REQUESTS.timing(service=service, operation=name),
        ):
            async with asyncio.timeout(min(seconds, 86_400)):
                payload = (await responder(message.data)).model_dump_json().encode()
        if len(payload) < client.max_payload:
            with suppress(nats.errors.Error):
                await client.publish(message.reply, payload)
            return
        problem = Problem(
            code="too_large", detail="The answer is past the bus's limit of 16 MB. Ask for less."
        )
    except FleetmemError as error:
        problem = error.problem
    except Exception:
        logger.exception("A request failed", extra={"service": service, "operation": name})
        problem = Problem(code="unavailable", detail=f"The {service} service failed; its log has the cause.")
    with suppress(nats.errors.Error):
        await client.publish(message.reply, problem.model_dump_json().encode(), headers={_PROBLEM: "1"})
