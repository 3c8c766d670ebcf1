"""Between the log's bytes and typed events."""

import logging
import secrets
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.envelope import LOG_VERSION, Event, State, StateT
from fleetmem_store.domain.stored import Stored
from fleetmem_store.port import Record
from fleetmem_telemetry.metrics import Counter
from fleetmem_telemetry.tracing import carrier

logger = logging.getLogger(__name__)

_UNDECODABLE = Counter("undecodable_events", "Attempts to read an event that could not be decoded.")


class Undecodable(FleetmemError):
    """Whatever depends on the event's subject is refused. Nothing else is affected."""

    def __init__(self, aggregate: str, seq: int) -> None:
        super().__init__(
            "unavailable",
            f"Event {seq} of LOG, of a {aggregate}, cannot be decoded: it is damaged, or from a later release. "
            "Tell the operator.",
        )
        self.seq = seq


def is_outage(error: BaseException) -> bool:
    """Whether waiting may mend it."""
    return (
        isinstance(error, FleetmemError)
        and error.code == "unavailable"
        and not isinstance(error, Undecodable)
    )


class Heading(BaseModel):
    """What can be read of an event of any aggregate and version."""

    type: str = Field(pattern=r"\.\w+\.v[0-9]+$")
    previous: int
    logversion: int = 1

    @property
    def verb(self) -> str:
        return self.type.split(".")[-2]


@cache
def _event_of(kind: type[State]) -> type[Event[Any]]:
    return Event[kind]  # type: ignore[valid-type]


def new_event(
    verb: str, state: State, *, tenant: str, actor: str, request_id: str, time: datetime, previous: int
) -> Event[Any]:
    """`state` is as `for_log` gives it. An erasure and a redaction drop its unknown fields, which could hold text."""
    return _event_of(type(state))(
        id=secrets.token_hex(16),
        type=state.event_type(verb),
        time=time,
        tenant=tenant,
        actor=actor,
        requestid=request_id,
        traceparent=carrier().get("traceparent"),
        nonce=secrets.token_hex(16),
        previous=str(previous),
        logversion=LOG_VERSION,
        data=state.without_unknown_fields() if verb in ("erased", "redacted") else state,
    )


def decode(kind: type[StateT], record: Record) -> Stored[StateT]:
    """An event of an earlier version is upcast. One that cannot be read is logged, counted and raised."""
    try:
        event = (
            _upcast(kind, record.data) if kind.upcasters else _event_of(kind).model_validate_json(record.data)
        )
        if event.type.endswith(f".v{kind.event_version()}"):
            return Stored(record.seq, record.subject, event)
    except (ValueError, LookupError, TypeError):
        pass
    _UNDECODABLE.add()
    logger.error("An event cannot be decoded", extra={"subject": record.subject, "sequence": record.seq})
    raise Undecodable(kind.aggregate, record.seq)


def decodable(kind: type[StateT], record: Record) -> Stored[StateT] | None:
    """For a reader that goes on past an event that cannot be decoded, as a consumer of every tenant must."""
    try:
        return decode(kind, record)
    except Undecodable:
        return None


def heading_of(record: Record) -> Heading | None:
    try:
        return Heading.model_validate_json(record.data)
    except ValidationError:
        return None


def _upcast(kind: type[StateT], data: bytes) -> Event[StateT]:
    document = from_json(data)
    name, _, version = str(document["type"]).rpartition(".v")
    for number, upcast in enumerate(kind.upcasters, 1):
        if number == int(version):
            version = str(number + 1)
            document |= {"type": f"{name}.v{version}", "data": upcast(document["data"])}
    return _event_of(kind).model_validate(document)
