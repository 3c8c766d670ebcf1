"""Appends to LOG, and the loop that decides again when another writer was first."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from fleetmem_bus.log import Log, event_of
from fleetmem_bus.streams import WrongSequence
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import StateT
from fleetmem_ingest.domain.changes import Change
from fleetmem_runtime.operations import Request
from fleetmem_telemetry.tracing import carrier

T = TypeVar("T")
_ATTEMPTS = 50


def now() -> datetime:
    return datetime.now(UTC)


async def retrying(attempt: Callable[[], Awaitable[T]]) -> T:
    """`attempt` loads, decides and appends. Only a lost race is retried."""
    for _ in range(_ATTEMPTS):
        try:
            return await attempt()
        except WrongSequence:
            continue
    raise FleetmemError("conflict", "Too many others are changing the same thing. Read it and call again.")


@dataclass(frozen=True, slots=True)
class Journal:
    """LOG, as written on behalf of one request."""

    log: Log
    actor: str
    request_id: str

    @classmethod
    def of(cls, log: Log, request: Request[Any]) -> "Journal":
        return cls(log, request.caller.principal, request.id)

    async def append(
        self, subject: str, change: Change[StateT], expected: int, time: datetime | None = None
    ) -> int:
        """Returns the event's sequence once it is durable. Raises `WrongSequence` if `expected` is stale."""
        kind = type(change.state)
        event = event_of(kind)(
            id=secrets.token_hex(16),
            type=kind.event_type(change.verb),
            time=time or now(),
            tenant=subjects.aggregate_of(subject)[1],
            actor=self.actor,
            requestid=self.request_id,
            traceparent=carrier().get("traceparent"),
            nonce=secrets.token_hex(16),
            previous=str(expected),
            data=change.state.for_log(),
        )
        return await self.log.stream.append(subject, event.model_dump_json().encode(), expected)

    async def change(
        self, kind: type[StateT], subject: str, decide: Callable[[StateT | None], Change[StateT] | None]
    ) -> StateT:
        """Loads, decides and appends. Returns the resulting state, so `decide` must refuse or create a None."""

        async def attempt() -> StateT:
            stored = await self.log.last(kind, subject)
            if change := decide(stored.state if stored else None):
                await self.append(subject, change, stored.seq if stored else 0)
                return change.state
            assert stored is not None
            return stored.state

        return await retrying(attempt)

    async def ensure(self, subject: str, change: Change[StateT]) -> StateT:
        """Makes the change only if the subject is empty."""
        return await self.change(type(change.state), subject, lambda present: None if present else change)
