"""LOG, read as typed events."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic

from nats.aio.client import Client

from fleetmem_bus.streams import Record, Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import Event, State, StateT

_READS_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Stored(Generic[StateT]):
    seq: int
    event: Event[StateT]

    @property
    def state(self) -> StateT:
        return self.event.data


@cache
def event_of(kind: type[State]) -> type[Event[Any]]:
    return Event[kind]  # type: ignore[valid-type]


def decode(kind: type[StateT], record: Record) -> Stored[StateT]:
    return Stored(record.seq, event_of(kind).model_validate_json(record.data))


class Log:
    def __init__(self, client: Client) -> None:
        self.stream = Stream(client, subjects.LOG)

    async def last(self, kind: type[StateT], subject: str) -> Stored[StateT] | None:
        record = await self.stream.last(subject)
        return decode(kind, record) if record else None

    async def at(self, kind: type[StateT], seq: int) -> Stored[StateT] | None:
        record = await self.stream.at(seq) if seq else None
        return decode(kind, record) if record else None

    async def each(self, kind: type[StateT], names: Sequence[str]) -> list[Stored[StateT]]:
        """The present state of many subjects, in their order."""
        found: list[Stored[StateT] | None] = []
        for start in range(0, len(names), _READS_AT_ONCE):
            found += await asyncio.gather(
                *(self.last(kind, name) for name in names[start : start + _READS_AT_ONCE])
            )
        return [stored for stored in found if stored]

    async def back_from(self, latest: Stored[StateT] | None) -> AsyncIterator[Stored[StateT]]:
        """An aggregate's events, newest first. What is before an erasure is out of reach, deleted yet or not."""
        while latest:
            yield latest
            if latest.event.verb == "erased":
                return
            latest = await self.at(type(latest.state), int(latest.event.previous))
