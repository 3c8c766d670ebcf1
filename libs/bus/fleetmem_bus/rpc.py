"""Questions whose asker waits: request and reply, with a queue group and a deadline. Nothing is stored.

A responder on the asker's own connection is handed the request directly, with the same bytes, deadline and errors.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from opentelemetry.trace import SpanKind
from pydantic import BaseModel

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError, Problem
from fleetmem_contracts.messages import Answer, Nothing
from fleetmem_telemetry.metrics import Timer
from fleetmem_telemetry.tracing import Tracing, carrier

logger = logging.getLogger(__name__)

ReplyT = TypeVar("ReplyT", bound=BaseModel | Answer)
Responder = Callable[[bytes], Awaitable[BaseModel | Answer]]

_DEADLINE = "Fleetmem-Deadline"
_PROBLEM = "Fleetmem-Problem"
_DRAIN_SECONDS = 20
_CLOCK_SKEW_SECONDS = 1
_REQUESTS = Timer("requests", "Requests that a service answered over NATS.", "service", "operation")


class _Reply(NamedTuple):
    data: bytes
    is_problem: bool = False


_Start = Callable[[bytes, Mapping[str, str]], asyncio.Task[_Reply | None]]
_IN_PROCESS: dict[tuple[Client, str], _Start] = {}
"""This process's responders, by connection and subject."""


async def ask(
    client: Client, service: str, name: str, request: BaseModel, reply: type[ReplyT], seconds: float
) -> ReplyT:
    """Raises the responder's own error, or `unavailable`."""
    if not client.is_connected:
        raise FleetmemError("unavailable", "NATS is out of reach.", retry_after=1)
    headers = {**carrier(), _DEADLINE: f"{time.time() + seconds:.3f}"}
    subject, data = subjects.rpc(service, name), request.model_dump_json().encode()
    try:
        if len(data) < client.max_payload and (start := _IN_PROCESS.get((client, subject))):
            async with asyncio.timeout(seconds):
                # As over NATS, a responder goes on when its asker stops waiting.
                answer = await asyncio.shield(start(data, headers))
        else:
            message = await client.request(subject, data, timeout=seconds, headers=headers)
            answer = _Reply(message.data, _PROBLEM in (message.headers or ()))
    except nats.errors.MaxPayloadError:
        raise FleetmemError("too_large", "The request is past the bus's limit of 16 MB. Send less.") from None
    except nats.errors.NoRespondersError:
        raise FleetmemError("unavailable", f"The {service} service is not running.", retry_after=1) from None
    except (nats.errors.Error, TimeoutError):
        answer = None
    if answer is None:
        raise FleetmemError("unavailable", f"The {service} service did not answer.", retry_after=1)
    if answer.is_problem:
        raise FleetmemError.from_problem(Problem.model_validate_json(answer.data))
    decode = reply.model_validate_json if issubclass(reply, BaseModel) else Answer.decode
    return cast(ReplyT, decode(answer.data))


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
    running: set[asyncio.Task[_Reply | None]] = set()
    # Not the asker's, so that nothing but the request passes between services.
    context = copy_context()

    def run(work: Coroutine[Any, Any, _Reply | None]) -> asyncio.Task[_Reply | None]:
        task = asyncio.create_task(work, context=context.copy())
        running.add(task)
        task.add_done_callback(running.discard)
        return task

    answer = partial(_answer, client, tracing, service, responders)

    def start(name: str, data: bytes, headers: Mapping[str, str]) -> asyncio.Task[_Reply | None]:
        return run(answer(name, data, headers))

    async def publish_answer(message: Msg) -> None:
        if reply := await answer(message.subject.rpartition(".")[2], message.data, message.headers or {}):
            with suppress(nats.errors.Error):
                await client.publish(
                    message.reply, reply.data, headers={_PROBLEM: "1"} if reply.is_problem else None
                )

    async def dispatch(message: Msg) -> None:
        run(publish_answer(message))

    subscriptions = [
        await client.subscribe(subjects.rpc(service, name), queue=service, cb=dispatch) for name in responders
    ]
    await client.flush()
    in_process = {(client, subjects.rpc(service, name)): partial(start, name) for name in responders}
    _IN_PROCESS.update(in_process)
    try:
        yield
    finally:
        for key in in_process:
            _IN_PROCESS.pop(key, None)
        with suppress(nats.errors.Error, TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                if client.is_connected:
                    await asyncio.gather(*(subscription.drain() for subscription in subscriptions))
                    await asyncio.gather(*running)
                    await client.flush()


async def _answer(
    client: Client,
    tracing: Tracing,
    service: str,
    responders: Mapping[str, Responder],
    name: str,
    data: bytes,
    headers: Mapping[str, str],
) -> _Reply | None:
    seconds = float(headers.get(_DEADLINE, "inf")) + _CLOCK_SKEW_SECONDS - time.time()
    if seconds <= 0:
        # The asker has been told that it failed. Doing it now could undo what they did next.
        return None
    try:
        with (
            tracing.span(f"{service} {name}", parent=headers, kind=SpanKind.SERVER),
            _REQUESTS.timing(service=service, operation=name),
        ):
            async with asyncio.timeout(min(seconds, 86_400)):
                reply = await responders[name](data)
            payload = reply.encode() if isinstance(reply, Answer) else reply.model_dump_json().encode()
        if len(payload) < client.max_payload:
            return _Reply(payload)
        problem = Problem(
            code="too_large", detail="The answer is past the bus's limit of 16 MB. Ask for less."
        )
    except FleetmemError as error:
        problem = error.problem
    except Exception:
        logger.exception("A request failed", extra={"service": service, "operation": name})
        problem = Problem(code="unavailable", detail=f"The {service} service failed; its log has the cause.")
    return _Reply(problem.model_dump_json().encode(), is_problem=True)
