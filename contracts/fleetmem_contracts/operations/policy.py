"""Operations on a tenant's policy."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from fleetmem_contracts.events.policies import ORIGINS, Action, FindingKind
from fleetmem_contracts.fields import Origin, Screening, Unquoted
from fleetmem_contracts.operations.base import Arguments, Operation, Result


class PolicyRule(Arguments):
    finding: FindingKind
    action: Action
    origins: list[Origin] = Field(default=list(ORIGINS), min_length=1, max_length=len(ORIGINS))

    @model_validator(mode="after")
    def _secrets_are_never_kept(self) -> Self:
        if self.finding == "secret" and self.action == "allow":
            raise ValueError("secrets cannot be allowed: choose redact, quarantine or refuse")
        return self


class PolicyChange(Arguments):
    rules: Annotated[list[PolicyRule], Field(max_length=64), Unquoted, Screening.OPAQUE] = Field(
        default=[], description="Applied in order to the present policy. What no rule names stays as it is."
    )
    reset: bool = Field(False, description="Start from the defaults instead.")


class GetPolicy(Arguments):
    version: int | None = Field(None, ge=0, description="Default: the present one. 0 is the defaults.")


class SetPolicy(PolicyChange):
    withhold_candidates: bool | None = Field(None, description="Serve extracted memories only after review.")
    expected_version: int | None = Field(None, ge=0, description="Refuse if the present version is another.")


class PolicyView(Result):
    version: int
    actions: dict[str, dict[str, Action]] = Field(description="By finding, then by origin.")
    withhold_candidates: bool
    set_at: datetime | None
    set_by: str | None


GET_POLICY = Operation(
    "get_policy",
    "What this tenant does with secrets, personal data, planted instructions and hidden characters.",
    GetPolicy,
    PolicyView,
    service="ingest",
    role="reviewer",
    toolset="governance",
    effect="reads",
)
SET_POLICY = Operation(
    "set_policy",
    "Change the policy. It holds from the next write; apply_policy extends it to what is stored.",
    SetPolicy,
    PolicyView,
    service="ingest",
    role="admin",
    toolset="governance",
    effect="destroys",
)
