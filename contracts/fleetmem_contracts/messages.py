"""What services send each other. None of it is public."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, JsonValue

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.policies import FindingKind, Policy
from fleetmem_contracts.fields import Origin
from fleetmem_contracts.hooks import HookVerdict


class Nothing(BaseModel):
    """The request and the reply of a ping."""


class Call(BaseModel):
    """An operation, sent to the service that performs it. That service validates the arguments."""

    caller: Caller
    request_id: str
    arguments: dict[str, Any]
    barrier: int | None = None
    """LOG's last sequence, asked for after the whole request had arrived. Without it, the service asks."""


class Answer(BaseModel):
    result: dict[str, Any]
    memories: list[str]
    """The ids that the result names, for the access record."""


Use = Literal["memory", "text", "stored", "removal", "lookup"]
"""What screened values are for: a new memory, other new text, a memory that is stored, an undoing, or a read."""


class Unscreened(BaseModel):
    fields: dict[str, JsonValue]
    names: list[str] = []
    """The fields that cannot be redacted."""
    origin: Origin
    use: Use


class Screen(BaseModel):
    tenant: str
    values: list[Unscreened]
    policy: Policy | None = None
    """Default: the tenant's."""


class Refusal(BaseModel):
    field: str
    finding: FindingKind


class ScreenedValue(BaseModel):
    changed: dict[str, JsonValue]
    redactions: dict[str, int]
    findings: list[FindingKind]
    """Those that the policy does not allow."""
    quarantine: FindingKind | None
    refusal: Refusal | None


class Screened(BaseModel):
    values: list[ScreenedValue]


class Hooked(BaseModel):
    """Whether the redaction service has any hook."""

    installed: bool


class HookAnswer(BaseModel):
    """Of all the hooks together."""

    verdicts: list[HookVerdict]
    failures: list[str]
    """A sentence for each hook that failed. Where they fail closed, there are then no verdicts."""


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
