"""What a consumer shares with those in its process who wait for it."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress


class Pace:
    """Lets batches fill, which makes each message cheaper, unless someone waits. Tells them how far it has come."""

    def __init__(self, linger_seconds: float = 0) -> None:
        self.linger_seconds = linger_seconds
        self.handled = 0
        """All up to this sequence is handled. Whoever learns more from the server raises it."""
        self._waiting = 0
        self._hurry = asyncio.Event()
        self._in_hand: set[asyncio.Future[None]] = set()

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

    async def advances(self, seconds: float) -> bool:
        """Waits so long for a batch that is in hand, and returns whether `handled` rose."""
        before = self.handled
        if self._in_hand:
            await asyncio.wait(self._in_hand, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return self.handled > before

    async def linger(self) -> bool:
        """Returns whether it waited."""
        if self._waiting or not self.linger_seconds:
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(self.linger_seconds):
                await self._hurry.wait()
        return True

    @contextmanager
    def holding_batch(self) -> Iterator[None]:
        self._in_hand.add(finished := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            self._in_hand.remove(finished)
            finished.set_result(None)

    def note_handled(self, sequences: Sequence[int]) -> None:
        """In order. Only an unbroken run counts, since another replica may hold what lies between."""
        for seq in sequences:
            self.handled += seq == self.handled + 1
