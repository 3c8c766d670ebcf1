"""The connection to NATS."""

import asyncio
import itertools
import logging
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import Header

from fleetmem_bus.settings import BusSettings
from fleetmem_contracts.errors import FleetmemError

logger = logging.getLogger(__name__)

MAX_PAYLOAD = 16 * 2**20
"""The server's `max_payload`: a whole request travels as one message, and is never stored."""
_CONNECT_SECONDS = 20
_NO_RESPONDERS = "503"


@contextmanager
def _cancellable() -> Iterator[None]:
    """nats-py swallows a cancellation that comes while it waits to write."""
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError


class _Client(Client):
    """With a cheaper `request`: a counter names the reply, and one future and one timer wait for it."""

    def __init__(self) -> None:
        super().__init__()
        self._reply_inbox = ""
        self._request_numbers = itertools.count()
        self._awaited: dict[str, asyncio.Future[Msg | None]] = {}

    async def connect(self, *arguments: Any, **options: Any) -> None:
        await super().connect(*arguments, **options)
        self._reply_inbox = self.new_inbox()
        await self.subscribe(f"{self._reply_inbox}.*", cb=self._take_reply)

    async def request(
        self,
        subject: str,
        payload: bytes = b"",
        timeout: float = 0.5,
        old_style: bool = False,
        headers: dict[str, Any] | None = None,
    ) -> Msg:
        loop, inbox = asyncio.get_running_loop(), f"{self._reply_inbox}.{next(self._request_numbers)}"
        reply = self._awaited[inbox] = loop.create_future()
        timer = loop.call_later(timeout, self._settle, inbox, None)
        try:
            with _cancellable():
                await self.publish(subject, payload, inbox, headers)
            message: Msg | None = await reply
        finally:
            timer.cancel()
            del self._awaited[inbox]
        if message is None:
            raise nats.errors.TimeoutError
        if message.headers and message.headers.get(Header.STATUS) == _NO_RESPONDERS:
            raise nats.errors.NoRespondersError
        return message

    async def flush(self, timeout: int = 10) -> None:
        # nats-py's ping can overtake what it still buffers, such as a subscription. A second one cannot.
        for _ in range(2):
            await super().flush(timeout)

    async def _take_reply(self, message: Msg) -> None:
        self._settle(message.subject, message)

    def _settle(self, inbox: str, message: Msg | None) -> None:
        if (reply := self._awaited.get(inbox)) and not reply.done():
            reply.set_result(message)


@asynccontextmanager
async def connect(settings: BusSettings) -> AsyncIterator[Client]:
    """Reconnects for ever once connected."""
    client = _Client()
    refused = asyncio.Event()

    async def on_error(error: Exception) -> None:
        if "authorization violation" in str(error).lower():
            refused.set()
        # The server's own errors name subjects at most, and those hold no text.
        cause = str(error) if type(error) is nats.errors.Error else type(error).__name__
        logger.warning("NATS connection error", extra={"cause": cause})

    connecting = asyncio.create_task(
        client.connect(
            [url.strip() for url in settings.nats_url.split(",")],
            user=settings.nats_user,
            password=settings.nats_password.get_secret_value(),
            inbox_prefix=f"_INBOX.{settings.nats_user}",
            tls=ssl.create_default_context(cafile=settings.nats_ca_file) if settings.nats_ca_file else None,
            error_cb=on_error,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=2,
            max_outstanding_pings=3,
            pending_size=4 * MAX_PAYLOAD,
        )
    )
    refusal = asyncio.create_task(refused.wait())
    try:
        await asyncio.wait(
            (connecting, refusal), timeout=_CONNECT_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        _check(client, refused.is_set())
        yield client
    finally:
        connecting.cancel()
        refusal.cancel()
        with suppress(nats.errors.Error, OSError):
            await client.close()


def _check(client: Client, refused: bool) -> None:
    if refused:
        raise FleetmemError("unauthenticated", "NATS refused FLEETMEM_NATS_USER and FLEETMEM_NATS_PASSWORD.")
    if not client.is_connected:
        raise FleetmemError("unavailable", "NATS did not answer at FLEETMEM_NATS_URL.")
    if client.max_payload < MAX_PAYLOAD:
        raise FleetmemError("unavailable", "The NATS server's configuration needs `max_payload: 16MB`.")
