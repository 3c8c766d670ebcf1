"""The log's port in memory, for testing rules without a server. Any step can be delayed, or made to fail."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Literal, NoReturn

from fleetmem_contracts.errors import FleetmemError
from fleetmem_store.port import Delivery, Full, Handle, Pace, Record, WrongSequence
from fleetmem_telemetry.tracing import Tracing

Step = Literal["read", "write", "acknowledge", "deliver"]
"""`write` comes before a change is made, `acknowledge` after it, and `deliver` before a follower hears of it."""


async def _yield(_: Step) -> None:
    await asyncio.sleep(0)


class InMemoryRecords:
    def __init__(self, name: str, most_per_subject: int | None = None) -> None:
        self.name = name
        self.before: Callable[[Step], Awaitable[None]] = _yield
        """Awaited before each step. It may wait, so that others go first, or raise."""
        self._most_per_subject = most_per_subject
        self._head = 0
        self._messages: dict[int, Record] = {}
        self._by_subject: dict[str, list[int]] = {}
        self._message_ids: dict[str, int] = {}
        self._handled: dict[str, int] = {}
        self._grown = asyncio.Event()

    async def head(self) -> int:
        await self.before("read")
        return self._head

    async def last(self, pattern: str) -> Record | None:
        await self.before("read")
        last = max((self._by_subject[subject][-1] for subject in self._matching(pattern)), default=0)
        return self._messages.get(last)

    async def at(self, seq: int) -> Record | None:
        await self.before("read")
        return self._messages.get(seq)

    async def next(self, pattern: str, after: int) -> Record | None:
        await self.before("read")
        return next(self._range(pattern, after, self._head), None)

    async def subjects(self, pattern: str) -> list[str]:
        await self.before("read")
        return sorted(self._matching(pattern))

    async def scan(self, pattern: str, after: int = 0, until: int | None = None) -> AsyncGenerator[Record]:
        await self.before("read")
        for record in self._range(pattern, after, self._head if until is None else until):
            yield record

    async def scan_backwards(
        self, pattern: str, after: int = 0, until: int | None = None
    ) -> AsyncGenerator[Record]:
        for record in reversed([record async for record in self.scan(pattern, after, until)]):
            yield record

    async def append(self, subject: str, data: bytes, expected: int) -> int:
        await self.before("write")
        if self._by_subject.get(subject, [0])[-1] != expected:
            raise WrongSequence
        return await self._store(subject, data)

    async def publish(self, subject: str, data: bytes, message_id: str | None = None) -> int:
        await self.before("write")
        if message_id in self._message_ids:
            return self._message_ids[message_id]
        if len(self._by_subject.get(subject, ())) == self._most_per_subject:
            raise Full
        if message_id:
            self._message_ids[message_id] = self._head + 1
        return await self._store(subject, data)

    async def erase(self, seq: int) -> None:
        await self.before("write")
        if record := self._messages.pop(seq, None):
            self._by_subject[record.subject].remove(seq)
            if not self._by_subject[record.subject]:
                del self._by_subject[record.subject]
        await self.before("acknowledge")

    async def follow(self, after: int, deliver: Callable[[Record], None]) -> NoReturn:
        while True:
            await self._grown_past(after)
            await self.before("deliver")
            after += 1
            if record := self._messages.get(after):
                deliver(record)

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
        while True:
            await self._grown_past(after := self._handled.get(name, 0))
            await (pace.linger() if pace else asyncio.sleep(0))
            head = self._head
            found = list(islice(self._range(pattern or ">", after, head), batch))
            with suppress(FleetmemError):
                if found:
                    await handle([Delivery(each.seq, each.subject, each.data, {}) for each in found])
                self._handled[name] = found[-1].seq if len(found) == batch else head

    async def handled(self, consumer: str) -> int:
        await self.before("read")
        return self._handled.get(consumer, 0)

    async def delete_consumer(self, name: str) -> None:
        self._handled.pop(name, None)

    async def is_current_everywhere(self) -> bool:
        return True

    async def _store(self, subject: str, data: bytes) -> int:
        self._head = seq = self._head + 1
        self._messages[seq] = Record(seq, subject, data)
        self._by_subject.setdefault(subject, []).append(seq)
        self._grown.set()
        await self.before("acknowledge")
        return seq

    async def _grown_past(self, seq: int) -> None:
        while self._head <= seq:
            self._grown.clear()
            await self._grown.wait()

    def _matching(self, pattern: str) -> list[str]:
        if "*" in pattern or ">" in pattern:
            return list(filter(_expression(pattern).fullmatch, self._by_subject))
        return [pattern] if pattern in self._by_subject else []

    def _range(self, pattern: str, after: int, until: int) -> Iterator[Record]:
        found = (seq for subject in self._matching(pattern) for seq in self._by_subject[subject])
        within = sorted(seq for seq in found if after < seq <= until)
        return (self._messages[seq] for seq in within if seq in self._messages)


@lru_cache(maxsize=1_000)
def _expression(pattern: str) -> re.Pattern[str]:
    wildcards = {"*": "[^.]+", ">": ".+"}
    return re.compile(r"\.".join(wildcards.get(token, re.escape(token)) for token in pattern.split(".")))
