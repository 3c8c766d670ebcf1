"""Runs plans. No other part of a service appends to LOG."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, Self, TypeVar

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import StateT
from fleetmem_contracts.events.memories import Memory
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.plans import (
    Amend,
    AmendMemory,
    Append,
    AppendAll,
    Decide,
    DecideAgain,
    MakeClaim,
    Plan,
    SetRule,
    Stale,
    Step,
    ensure,
)
from fleetmem_runtime.operations import Request
from fleetmem_store.claims import expired_until
from fleetmem_store.codec import new_event
from fleetmem_store.domain.judging import SERVICE
from fleetmem_store.log import Log
from fleetmem_store.memories import Memories
from fleetmem_store.port import WrongSequence
from fleetmem_store.rules import rulebook

T = TypeVar("T")

_ATTEMPTS = 50


class Executor:
    """Writes on behalf of one request."""

    def __init__(self, log: Log, actor: str, request_id: str) -> None:
        self.log = log
        self.actor = actor
        self._request_id = request_id
        self._appended: set[int] = set()

    @classmethod
    def of(cls, request: Request[Any], log: Log | None = None) -> Self:
        """`log`: another tenant's, for an operator."""
        return cls(log or request.log, request.caller.principal, request.id)

    @classmethod
    def in_background(cls, log: Log) -> Self:
        """For work that no caller asked for."""
        return cls(log, SERVICE, secrets.token_hex(16))

    async def run(self, planner: Callable[[], Awaitable[Plan[T]]]) -> T:
        """`planner` loads, and returns what a pure function makes of that. It is asked again if the plan goes stale."""

        async def attempt() -> T:
            plan = await planner()
            for step in plan.steps:
                await self._take(step)
            return plan.result

        return await _retrying(attempt, (WrongSequence, Stale))

    async def perform(self, *steps: Step) -> None:
        """For a plan that needs no load."""

        async def planner() -> Plan[None]:
            return Plan(None, steps)

        await self.run(planner)

    async def change(self, kind: type[StateT], subject: str, decide: Decide[StateT]) -> StateT:
        """A plan of one `Amend`. Returns the resulting state, so `decide` must refuse or create a None."""
        state, _ = await self._amend(Amend(kind, subject, decide))
        assert state is not None
        return state

    async def changes(self, kind: type[StateT], subject: str, decide: Decide[StateT]) -> bool:
        """As `change`, but returns whether there was one."""
        return (await self._amend(Amend(kind, subject, decide)))[1]

    async def ensure(self, subject: str, change: Change[StateT]) -> StateT:
        return await self.change(type(change.state), subject, ensure(subject, change).decide)

    def has_appended(self, seq: int) -> bool:
        return seq in self._appended

    async def _take(self, step: Step) -> None:
        match step:
            case Append():
                await self._append(step.subject, step.change, step.expected, step.time)
            case AppendAll():
                await self._append_all(step)
            case Amend():
                await self._amend(step)
            case AmendMemory():
                await self._amend_memory(step)
            case SetRule():
                await self._set_rule(step)
            case MakeClaim():
                await self._make_claim(step)
            case DecideAgain():
                raise Stale

    async def _append_all(self, step: AppendAll) -> None:
        sequences = [step.expected]
        for change in step.changes:
            sequences.append(await self._append(step.subject, change, sequences[-1]))
        for following in step.then(sequences[1:]):
            await self._take(following)

    async def _amend(self, step: Amend[StateT]) -> tuple[StateT | None, bool]:
        async def attempt() -> tuple[StateT | None, bool]:
            stored = await self.log.last(step.kind, step.subject)
            present, seq = (stored.state, stored.seq) if stored else (None, 0)
            if change := step.decide(present):
                await self._append(step.subject, change, seq)
                return change.state, True
            return present, False

        return await _retrying(attempt)

    async def _amend_memory(self, step: AmendMemory) -> None:
        async def attempt() -> None:
            loaded = await Memories(self.log).load(step.id)
            if change := step.decide(loaded):
                await self._append(Memory.subject(self.log.tenant, step.id), change, loaded.seq)

        await _retrying(attempt)

    async def _set_rule(self, step: SetRule) -> None:
        async def attempt() -> None:
            book = await rulebook(self.log)
            if book.rules.get(step.rule.key) != (step.rule if step.imposed else None):
                await self._append(
                    book.subject, Change("imposed" if step.imposed else "lifted", step.rule), book.seq
                )

        await _retrying(attempt)

    async def _make_claim(self, step: MakeClaim) -> None:
        change = Change("made", step.claim)
        with suppress(WrongSequence):
            await self._append(step.subject, change, 0)
            return
        # An expired claim may or may not have been deleted yet, which only the leader knows.
        if (seq := await self.log.last_seq(step.subject)) > await expired_until(self.log):
            raise Stale
        await self._append(step.subject, change, seq)

    async def _append(
        self, subject: str, change: Change[StateT], expected: int, time: datetime | None = None
    ) -> int:
        state = change.state.for_log()
        # A redacted copy lists the links that its original did.
        stored = (
            await Memories(self.log).for_next_event(state)
            if isinstance(state, Memory) and not state.original
            else state
        )
        event = new_event(
            change.verb,
            stored,
            tenant=self.log.tenant,
            actor=self.actor,
            request_id=self._request_id,
            time=time or self.log.now(),
            previous=expected,
        )
        self._appended.add(seq := await self.log.append(subject, event))
        return seq


async def _retrying(
    attempt: Callable[[], Awaitable[T]], races: tuple[type[Exception], ...] = (WrongSequence,)
) -> T:
    """Only a lost race is tried again."""
    for _ in range(_ATTEMPTS):
        try:
            return await attempt()
        except races:
            continue
    raise FleetmemError("conflict", "Too many others are changing the same thing. Read it and call again.")
