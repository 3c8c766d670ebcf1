"""Performs a published event, through the handler that a call of its operation would reach."""

import asyncio
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from opentelemetry.trace import SpanKind

from fleetmem_bus.access import record_access
from fleetmem_bus.intake import EXTRACTED, Intake, Raw
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.credentials import KEY_ID
from fleetmem_contracts.dead_letters import DeadLetter
from fleetmem_contracts.errors import FleetmemError, Problem
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.fields import IDENTIFIER
from fleetmem_contracts.messages import AccessRecord, Answer, Call, Nothing
from fleetmem_contracts.publishing import CloudEvent, Outcome, binary_attributes, operation_of, read_event
from fleetmem_ingest.intake.dead_letter_builder import DeadLetterBuilder
from fleetmem_runtime.operations import Handler
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.codec import Undecodable
from fleetmem_telemetry.metrics import Timer
from fleetmem_telemetry.tracing import current_trace_id

logger = logging.getLogger(__name__)

T = TypeVar("T")
_SUBJECT = re.compile(
    rf"fleetmem\.intake\.({IDENTIFIER})\.({IDENTIFIER})(?:\.({KEY_ID.pattern}|{EXTRACTED}))?"
)
_UNREAD = "event"
"""Stands for the operation of an event that names none."""
_EVENTS = Timer("published_events", "Events taken from INTAKE.", "operation")


@dataclass
class _Reading:
    """As much of a message as could be made out."""

    document: dict[str, Any] | None = None
    event: CloudEvent | None = None
    operation: str = _UNREAD
    fault: FleetmemError | None = None


class Events:
    def __init__(self, runtime: Runtime, handlers: Iterable[Handler[Any, Any]]) -> None:
        self._runtime = runtime
        self._handlers = {handler.operation.name: handler for handler in handlers}
        self._intake = Intake(runtime.client)
        self._letters = runtime.store.dead_letters

    async def handle(self, raw: Raw) -> None:
        if (named := _SUBJECT.fullmatch(raw.subject)) is None:
            logger.warning("An event's subject names no tenant and principal", extra={"sequence": raw.seq})
            return
        caller, works = await self._identify(*named.groups(), at=raw.time)
        reading = self._read(raw, caller)
        if not works:
            reading.fault = _revoked()
        # The same in a redelivery, so that its access record and its dead letter are stored once.
        request_id = self._runtime.hasher("intake", str(raw.seq), raw.time.isoformat())
        attributes = reading.document or binary_attributes(raw.headers)
        parent = {"traceparent": str(attributes.get("traceparent") or raw.headers.get("traceparent", ""))}
        outcome = Outcome(source=_text(attributes, "source"), id=_text(attributes, "id"), sequence=raw.seq)
        with self._runtime.tracing.span(f"intake {reading.operation}", parent=parent, kind=SpanKind.CONSUMER):
            try:
                with _EVENTS.timing(operation=reading.operation):
                    outcome.result = (await self._settle(caller, request_id, reading)).result
            except FleetmemError as error:
                outcome.error = error.problem
                await self._record_refusal(caller, request_id, reading.operation, error)
                outcome.dead_letter = await self._keep(caller, request_id, raw, reading, error.problem)
            await self._intake.announce(caller.tenant, caller.principal, request_id, outcome)

    async def replay(self, data: bytes) -> Nothing:
        """With the rights that its publisher had when it was sent, and with its own idempotency key."""
        letter = DeadLetter.model_validate_json(data)
        caller, works = await self._identify(
            letter.tenant, letter.principal, letter.context.get("key_id"), at=letter.time
        )
        if not works:
            raise _revoked()
        event, request_id = CloudEvent.parse(letter.payload, self._runtime.limits), secrets.token_hex(16)
        answer = await self._perform(caller, request_id, event, letter.context.get("idempotency_key"))
        outcome = Outcome(source=event.source, id=event.id, result=answer.result)
        await self._intake.announce(caller.tenant, caller.principal, request_id, outcome)
        return Nothing()

    async def _identify(
        self, tenant: str, principal: str, sender: str | None, *, at: datetime
    ) -> tuple[Caller, bool]:
        """Who sent it, and whether their key worked then: a revocation does not undo what was acknowledged."""
        writer = Caller(tenant=tenant, principal=principal, role="writer", origin="published")
        if sender is None:
            return writer, True
        if sender == EXTRACTED:
            return writer.model_copy(update={"origin": "extracted"}), True
        log = self._runtime.store.log_for(tenant)
        try:
            stored = await log.last(Key, Key.subject(tenant, sender))
            if stored is None or stored.state.principal != principal:
                return writer, False
            keys = stored, *await log.each(Key, [Key.subject(tenant, each) for each in stored.state.parents])
        except Undecodable:
            return writer, False
        ends = (end for key in keys for end in (key.state.revoked_at, key.state.expires_at) if end)
        publisher = stored.state.caller(tenant).model_copy(update={"origin": "published"})
        return publisher, all(at < end for end in ends)

    def _read(self, raw: Raw, caller: Caller) -> _Reading:
        reading, limits = _Reading(), self._runtime.limits
        try:
            if len(raw.data) > limits.max_request_bytes:
                raise FleetmemError("too_large", limits.exceeded("max_request_bytes", "The event"))
            reading.document = read_event(raw.headers, raw.data)
            reading.event = CloudEvent.parse(reading.document, limits)
            reading.operation = operation_of(reading.event, caller.origin).name
        except FleetmemError as error:
            reading.fault = error
        return reading

    async def _settle(self, caller: Caller, request_id: str, reading: _Reading) -> Answer:
        if reading.fault:
            raise reading.fault
        assert reading.event is not None
        return await self._persevere(caller, partial(self._perform, caller, request_id, reading.event))

    async def _persevere(self, caller: Caller, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises `_Outage` when everything fails, and `unavailable` when only this keeps failing."""
        for pause in pauses(0.1, 0.8, attempts=4):
            try:
                return await attempt()
            except FleetmemError as error:
                if error.code != "unavailable":
                    raise
                failure = error
            try:
                await self._runtime.store.log_for(caller.tenant).head()
                await DeadLetterBuilder(self._runtime, caller).redacted("health")
            except FleetmemError as error:
                raise _Outage(error.detail) from None
            await asyncio.sleep(pause)
        raise failure

    async def _perform(
        self, caller: Caller, request_id: str, event: CloudEvent, key: str | None = None
    ) -> Answer:
        handler = self._handlers[operation_of(event, caller.origin).name]
        call = Call(caller=caller, request_id=request_id, arguments=event.arguments(key))
        try:
            return await handler.perform(self._runtime, call)
        except FleetmemError:
            raise
        except Exception:
            logger.exception("An event failed", extra={"operation": handler.operation.name})
            raise FleetmemError("unavailable", "The ingest service failed; its log has the cause.") from None

    async def _record_refusal(
        self, caller: Caller, request_id: str, operation: str, error: FleetmemError
    ) -> None:
        record = AccessRecord(
            **caller.model_dump(include={"tenant", "principal", "key_id"}),
            request_id=request_id,
            time=self._runtime.store.now(),
            operation=operation,
            outcome=error.code,
            trace_id=current_trace_id(),
        )
        await record_access(self._runtime.client, record)

    async def _keep(
        self, caller: Caller, request_id: str, raw: Raw, reading: _Reading, reason: Problem
    ) -> int | None:
        builder = DeadLetterBuilder(self._runtime, caller)
        if not builder.is_kept(reason):
            return None
        payload = None
        # Text that cannot be redacted is not kept.
        with suppress(FleetmemError):
            payload = await self._persevere(caller, partial(builder.payload, raw, reading.document, reason))
        return await self._letters.keep(builder.letter(raw, reading.event, reason, payload), request_id)


class _Outage(Exception):
    """No fault of the event's, which waits where it is."""


def _revoked() -> FleetmemError:
    return FleetmemError(
        "unauthenticated", "This publisher's key is revoked or has expired. Ask for another."
    )


def _text(attributes: dict[str, Any], name: str) -> str | None:
    value = attributes.get(name)
    return value[:2_000] if isinstance(value, str) else None
