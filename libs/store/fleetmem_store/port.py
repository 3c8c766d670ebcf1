"""What fleetmem asks of a log: numbered messages on subjects, appended on a condition.

A pattern is a subject in which `*` stands for one token, and a final `>` for the rest.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import NoReturn, Protocol

from fleetmem_bus.consumers import Delivery as Delivery
from fleetmem_bus.pace import Pace as Pace
from fleetmem_bus.streams import Full as Full
from fleetmem_bus.streams import Record as Record
from fleetmem_bus.streams import WrongSequence as WrongSequence
from fleetmem_telemetry.tracing import Tracing

Handle = Callable[[Sequence[Delivery]], Awaitable[None]]


class Records(Protocol):
    """Reads see every acknowledged write. In an outage each method raises `unavailable`."""

    name: str

    async def head(self) -> int:
        """The last sequence given out, whether or not its message is still there."""

    async def last(self, pattern: str) -> Record | None: ...

    async def at(self, seq: int) -> Record | None: ...

    async def next(self, pattern: str, after: int) -> Record | None: ...

    async def subjects(self, pattern: str) -> list[str]:
        """Those that hold a message."""

    def scan(self, pattern: str, after: int = 0, until: int | None = None) -> AsyncGenerator[Record]:
        """Each message with `after < seq <= until`, which defaults to the head, in flat memory.

        To leave early, use `contextlib.aclosing`.
        """

    def scan_backwards(
        self, pattern: str, after: int = 0, until: int | None = None
    ) -> AsyncGenerator[Record]:
        """As `scan`, newest first."""

    async def append(self, subject: str, data: bytes, expected: int) -> int:
        """Returns its sequence once it is durable. Raises `WrongSequence` unless the subject's last is `expected`.

        `data` must be unique to this append.
        """

    async def publish(self, subject: str, data: bytes, message_id: str | None = None) -> int:
        """Appends unconditionally, or raises `Full`. The same id within two minutes is stored once."""

    async def erase(self, seq: int) -> None:
        """Deletes a message and overwrites its bytes. One that is gone already is no error."""

    async def follow(self, after: int, deliver: Callable[[Record], None]) -> NoReturn:
        """Delivers later messages in order as they come, until it is cancelled or raises `unavailable`.

        A sequence that it passes over was deleted, or lost on the way.
        """

    async def consume(
        self,
        name: str,
        handle: Handle,
        tracing: Tracing,
        *,
        batch: int,
        pace: Pace | None = None,
        pattern: str | None = None,
        at_once: int = 1,
    ) -> None:
        """Until cancelled, hands each message to `handle` at least once, resuming where `name` left off.

        A batch that fails is tried again. With a backlog, up to `at_once` may be in hand, and end in any order.
        """

    async def handled(self, consumer: str) -> int:
        """The sequence up to which a consumer has finished everything."""

    async def delete_consumer(self, name: str) -> None: ...

    async def is_current_everywhere(self) -> bool:
        """Whether every replica is up to date, and so would apply an `erase`."""


async def has_handled(records: Records, consumer: str, seq: int) -> bool:
    """For a consumer of every subject."""
    floor = await records.handled(consumer)
    if floor >= seq:
        return True
    # The floor stays short of a message that was deleted before it was delivered.
    following = await records.next(">", floor)
    return following is None or following.seq > seq
