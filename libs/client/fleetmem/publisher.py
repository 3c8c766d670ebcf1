"""Publishes events over NATS, with the URL that `fleetmem publisher add` printed."""

import asyncio
import json
import os
import re
import uuid
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError
from opentelemetry.propagate import inject

from fleetmem.exchange import encoded
from fleetmem_contracts import subjects
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import IDENTIFIER
from fleetmem_contracts.publishing import Outcome

_URL = re.compile(rf"(\w+://)(({IDENTIFIER})\.({IDENTIFIER})\.\w+):(\w+)@(.+)")
_ATTEMPT_SECONDS = 3
_TOO_LARGE = 10054


class Publisher:
    """Use with `async with`. Every failure is a `FleetmemError`. Await each event to keep their order."""

    def __init__(
        self, url: str | None = None, *, source: str | None = None, timeout: float = 30, **nats_options: Any
    ) -> None:
        """`url` defaults to FLEETMEM_PUBLISHER_URL, and `source` to the principal. Other options go to nats-py."""
        given = url or os.environ.get("FLEETMEM_PUBLISHER_URL", "")
        servers = [match for each in given.split(",") if (match := _URL.fullmatch(each.strip()))]
        if len(servers) <= given.count(","):
            raise FleetmemError(
                "invalid", "FLEETMEM_PUBLISHER_URL must be the url that `fleetmem publisher add` printed."
            )
        _, user, self._tenant, self._principal, password, _ = servers[0].groups()
        self._source = source or self._principal
        self._timeout = timeout
        self._options = {
            "servers": [server[1] + server[6] for server in servers],
            "user": user,
            "password": password,
            "max_reconnect_attempts": -1,
            "reconnect_time_wait": 0.5,
            "error_cb": self._note,
            **nats_options,
        }
        self._nats = Client()
        self._refused = asyncio.Event()
        self._waiting: dict[str, list[asyncio.Future[Outcome]]] = {}

    async def __aenter__(self) -> Self:
        steps = asyncio.create_task(self._connect()), asyncio.create_task(self._refused.wait())
        done, _ = await asyncio.wait(steps, timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED)
        for step in steps:
            step.cancel()
        if steps[0] not in done or steps[0].exception():
            await self.__aexit__()
            raise self._failure("NATS did not answer at the publisher's URL.")
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(nats.errors.Error, OSError):
            await self._nats.close()

    async def send(self, event_type: str, data: dict[str, Any], *, id: str | None = None) -> str:
        """Returns the event's id once it is durable. It takes effect later, and once however often it is sent."""
        event_id = id or uuid.uuid4().hex
        event = {"specversion": "1.0", "source": self._source, "id": event_id, "type": event_type}
        # Binary mode, so that the outcome can name an event whose data cannot be read.
        headers = {f"ce-{name}": quote(value) for name, value in event.items()}
        inject(headers)
        body, clock = encoded(data), asyncio.get_running_loop().time
        deadline, backoff = clock() + self._timeout, pauses(0.125, 0.5)
        while cause := await self._attempt(body, headers):
            if clock() > deadline or self._nats.is_closed or self._refused.is_set():
                raise self._failure(f"The event was not acknowledged ({cause}). Send it again with its id.")
            await asyncio.sleep(next(backoff))
        return event_id

    async def request(
        self, event_type: str, data: dict[str, Any], *, id: str | None = None
    ) -> dict[str, Any]:
        """As `send`, and then waits: returns the operation's result, or raises its refusal."""
        event_id = id or uuid.uuid4().hex
        heard: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(event_id, []).append(heard)
        try:
            await self.send(event_type, data, id=event_id)
            outcome = await asyncio.wait_for(heard, self._timeout)
        except TimeoutError:
            raise self._failure(
                "The event is stored, but no outcome came. Send it again with its id."
            ) from None
        finally:
            self._waiting[event_id].remove(heard)
            if not self._waiting[event_id]:
                del self._waiting[event_id]
        if outcome.error:
            raise FleetmemError.from_problem(outcome.error)
        return outcome.result or {}

    async def _connect(self) -> None:
        await self._nats.connect(**self._options)
        await self._nats.subscribe(subjects.outcome(self._tenant, self._principal), cb=self._hear)

    async def _attempt(self, body: bytes, headers: dict[str, str]) -> str | None:
        """Why it failed, if another attempt may work."""
        subject = subjects.intake(self._tenant, self._principal)
        try:
            await self._nats.jetstream().publish(subject, body, _ATTEMPT_SECONDS, headers=headers)
        except APIError as error:
            if error.err_code == _TOO_LARGE:
                raise _too_large() from None
            return error.description or "an error"
        except nats.errors.MaxPayloadError:
            raise _too_large() from None
        except (nats.errors.Error, TimeoutError):
            return "no answer"
        return None

    async def _hear(self, message: Msg) -> None:
        outcome = Outcome.model_validate(json.loads(message.data)["data"])
        if outcome.source == self._source:
            for heard in self._waiting.get(outcome.id or "", ()):
                if not heard.done():
                    heard.set_result(outcome)

    async def _note(self, error: Exception) -> None:
        if "authorization violation" in str(error).lower():
            self._refused.set()

    def _failure(self, otherwise: str) -> FleetmemError:
        if self._refused.is_set() or isinstance(self._nats.last_error, nats.errors.AuthorizationError):
            return FleetmemError("unauthenticated", "NATS refused the publisher's user and password.")
        return FleetmemError("unavailable", otherwise, retry_after=1)


def _too_large() -> FleetmemError:
    return FleetmemError("too_large", "The event is past the bus's limit of 12 MB. Send less.")
