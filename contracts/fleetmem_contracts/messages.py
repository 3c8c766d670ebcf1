"""What services send each other. None of it is public."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, JsonValue

from fleetmem_contracts.callers import Caller


class Nothing(BaseModel):
    """The request and the reply of a ping."""


class Call(BaseModel):
    """An operation, sent to the service that performs it. That service validates the arguments."""

    caller: Caller
    request_id: str
    arguments: dict[str, Any]


class Answer(BaseModel):
    result: dict[str, Any]
    memories: list[str]
    """The ids that the result names, for the access record."""


class Screen(BaseModel):
    values: list[dict[str, JsonValue]]


class ScreenedValue(BaseModel):
    value: dict[str, JsonValue]
    redactions: dict[str, int]


class Screened(BaseModel):
    values: list[ScreenedValue]


class AccessRecord(BaseModel):
    """One call, by ids alone. Stored in ACCESS, then in AUDIT."""

    version: int = 1
    request_id: str
    time: datetime
    tenant: str
    principal: str | None = None
    key_id: str | None = None
    operation: str
    outcome: str
    """`ok`, or the error's code."""
    memories: list[str] = []
    trace_id: str | None = None
    count: int = 1
    """More than one where a flood of refusals was counted."""
