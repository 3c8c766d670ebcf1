"""Says when LOG may have something new on some subjects. NATS sends nothing here while nobody listens."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Self

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from fleetmem_contracts.backoff import pauses

_FIRST_SECONDS, _LONGEST_SECONDS = 0.005, 15


class ChangeNotifier:
    """It hears of an event when that is sent, which is before it is stored, and misses what comes in an outage.

    So it only hints: `pause` also returns by itself, soon after a change and then ever more rarely.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._heard: dict[str, Subscription] = {}
        self._changed = asyncio.Event()
        self._pauses = pauses(2 * _FIRST_SECONDS, _LONGEST_SECONDS)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.listen(())

    @property
    def is_listening(self) -> bool:
        return bool(self._heard)

    async def listen(self, patterns: Collection[str]) -> None:
        """To these, and no others."""
        with suppress(nats.errors.Error):
            for pattern in self._heard.keys() - patterns:
                await self._heard.pop(pattern).unsubscribe()
            for pattern in set(patterns) - self._heard.keys():
                self._heard[pattern] = await self._client.subscribe(pattern, cb=self._notice)
                self._pauses = pauses(2 * _FIRST_SECONDS, _LONGEST_SECONDS)

    async def pause(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(next(self._pauses)):
                await self._changed.wait()
            self._pauses = pauses(2 * _FIRST_SECONDS, _LONGEST_SECONDS)
            await asyncio.sleep(_FIRST_SECONDS)
            self._changed.clear()

    async def _notice(self, _: Msg) -> None:
        self._changed.set()
