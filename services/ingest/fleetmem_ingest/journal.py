"""Appends to LOG, and the loop that decides again when another writer was first."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

from fleetmem_bus.log import Log, event_of
from fleetmem_bus.streams import WrongSequence
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import StateT
from fleetmem_contracts.events.erasures import Derivation
from fleetmem_contracts.events.memories import Memory
from fleetmem_ingest.domain.changes import Change
from fleetmem_runtime.operations import Request
from fleetmem_telemetry.tracing import carrier

T = TypeVar("T")
Decide = Callable[[StateT | None], Change[StateT] | None]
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

    async def change(self, kind: type[StateT], subject: str, decide: Decide[StateT]) -> StateT:
        """Loads, decides and appends. Returns the resulting state, so `decide` must refuse or create a None."""
        state, _ = await retrying(partial(self._attempt, kind, subject, decide))
        assert state is not None
        return state

    async def changes(self, kind: type[StateT], subject: str, decide: Decide[StateT]) -> bool:
        """As `change`, but returns whether there was one."""
        return (await retrying(partial(self._attempt, kind, subject, decide)))[1]

    async def ensure(self, subject: str, change: Change[StateT]) -> StateT:
        """Makes the change only if the subject is empty."""
        return await self.change(type(change.state), subject, lambda present: None if present else change)

    async def note_derivation(self, tenant: str, source: str, derived: Memory) -> None:
        edge = Derivation(source=source, derived=derived.id, owner=derived.space.owner)
        subject = subjects.aggregate(Derivation.aggregate, tenant, source, derived.id)
        await self.ensure(subject, Change("noted", edge))

    async def _attempt(
        self, kind: type[StateT], subject: str, decide: Decide[StateT]
    ) -> tuple[StateT | None, bool]:
        stored = await self.log.last(kind, subject)
        present, seq = (stored.state, stored.seq) if stored else (None, 0)
        if change := decide(present):
            await self.append(subject, change, seq)
            return change.state, True
        return present, False
