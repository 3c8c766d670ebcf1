"""Divides keys among a service's live replicas, which find each other by heartbeats."""

import asyncio
import hashlib
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

_HEARTBEAT_SECONDS = 0.5
_DEAD_SECONDS = 3
"""After this much silence, a replica's keys go to the others."""
_ALIVE, _LEAVING = b"+", b"-"


class Replicas:
    """Not a lock: after a stall, a partition or a start, two replicas may briefly own the same key."""

    def __init__(self, client: Client, group: str) -> None:
        self._client = client
        # Under the NATS user's inbox prefix, to which only that user may subscribe.
        self._subject = f"{client.new_inbox().rpartition('.')[0]}.replicas.{group}"
        self._id = uuid.uuid4().hex.encode()
        self._last_heard: dict[bytes, float] = {}

    def owns(self, key: str) -> bool:
        """By rendezvous hashing, so a replica that comes or goes moves only its own keys."""
        cutoff = time.monotonic() - _DEAD_SECONDS
        self._last_heard = {replica: at for replica, at in self._last_heard.items() if at > cutoff}
        live = (self._id, *self._last_heard)
        return max(live, key=lambda replica: hashlib.sha256(replica + key.encode()).digest()) == self._id

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        """Enters once the others have had time to be heard, and to finish with the keys that they lose."""
        subscription = await self._client.subscribe(self._subject, cb=self._receive)
        beating = asyncio.create_task(self._beat())
        try:
            await asyncio.sleep(1.5 * _HEARTBEAT_SECONDS)
            yield
        finally:
            beating.cancel()
            await self._announce(_LEAVING)
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()

    async def _beat(self) -> None:
        while True:
            await self._announce(_ALIVE)
            await asyncio.sleep(_HEARTBEAT_SECONDS)

    async def _announce(self, state: bytes) -> None:
        with suppress(nats.errors.Error):
            await self._client.publish(self._subject, state + self._id)

    async def _receive(self, message: Msg) -> None:
        state, replica = message.data[:1], message.data[1:]
        if state == _ALIVE:
            self._last_heard[replica] = time.monotonic()
        else:
            self._last_heard.pop(replica, None)
