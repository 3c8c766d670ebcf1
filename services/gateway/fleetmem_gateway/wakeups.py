"""`GET /v1/wakeups/<subscription>`: `wait_for_wakeups` again and again, as server-sent events."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.wakeups import WAIT_FOR_WAKEUPS
from fleetmem_gateway.dispatcher import Dispatcher, at_hand
from fleetmem_gateway.problems import problem_response

_HEADERS = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
_BEAT_SECONDS = 25


@dataclass(frozen=True)
class WakeUpStream:
    """Each wait is an ordinary call, so it is audited, and revoking the key ends the stream."""

    dispatcher: Dispatcher

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)

        async def write(data: bytes, *, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": more})

        try:
            cursor = request.headers.get("last-event-id") or request.query_params.get("cursor")
            answer = await self._wait(request, cursor, 0)
        except FleetmemError as error:
            await problem_response(error)(scope, receive, send)
            return
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        last = b""
        try:
            while request.method == "GET":
                # An event with no data moves the client's Last-Event-ID, and keeps proxies from closing.
                data = b"event: wakeups\ndata: %b\n" % to_json(answer) if answer["wakeups"] else b""
                await write(b"id: %b\n%b\n" % (answer["cursor"].encode(), data))
                if await request.is_disconnected():
                    break
                answer = await self._wait(request, answer["cursor"], _BEAT_SECONDS)
        except FleetmemError as error:
            last = b"event: problem\ndata: %b\n\n" % to_json(error.problem, exclude_none=True)
        await write(last, more=False)

    async def _wait(self, request: Request, cursor: str | None, seconds: float) -> dict[str, Any]:
        read = at_hand(
            {
                "subscription": request.path_params["subscription"],
                "cursor": cursor,
                "wait_seconds": seconds,
            }
        )
        name = WAIT_FOR_WAKEUPS.name
        async with self.dispatcher.admit(request.headers.get("authorization", ""), name) as admission:
            answer = await self.dispatcher.call(admission, name, read, request.headers.get("traceparent"))
        return answer.result
