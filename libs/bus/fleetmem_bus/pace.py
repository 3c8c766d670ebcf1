"""Lets a consumer's batches fill, which makes each message cheaper, unless someone in its process waits for it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Pace:
    def __init__(self, linger_seconds: float = 0) -> None:
        self.linger_seconds = linger_seconds
        self._waiting = 0
        self._hurry = asyncio.Event()
        self._finished: asyncio.Future[None] | None = None

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """Around a wait for the consumer. Meanwhile it does not linger."""
        self._waiting += 1
        self._hurry.set()
        try:
            yield
        finally:
            self._waiting -= 1
            if not self._waiting:
                self._hurry.clear()

    async def batch_finished(self, seconds: float) -> bool:
        """Waits so long for the batch in hand to be acknowledged. False if there is none, or it takes longer."""
        return self._finished is not None and bool((await asyncio.wait([self._finished], timeout=seconds))[0])

    @contextmanager
    def holding_batch(self) -> Iterator[None]:
        self._finished = finished = asyncio.get_running_loop().create_future()
        try:
            yield
        finally:
            self._finished = None
            finished.set_result(None)

    async def linger(self) -> bool:
        """Returns whether it waited."""
        if self._waiting or not self.linger_seconds:
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(self.linger_seconds):
                await self._hurry.wait()
        return True
