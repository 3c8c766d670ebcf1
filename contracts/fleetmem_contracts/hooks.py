"""The contract of a retrieval hook. A Python hook gets these objects, and an HTTP hook their JSON."""

from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from fleetmem_contracts.fields import Origin, Role, Trust

Verdict = Literal["kept", "redacted", "blocked"]


class HookCaller(BaseModel, frozen=True):
    tenant: str
    principal: str
    role: Role


class HookText(BaseModel, frozen=True):
    """All the stored text of one hit."""

    content: str = ""
    tags: list[str] = []
    metadata: dict[str, JsonValue] = {}
    about: str | None = None
    session: str | None = None
    speaker: str | None = None
    reasons: list[str] = Field(default=[], description="Those in its history, where that was asked for.")


class HookHit(HookText, frozen=True):
    id: str
    origin: Origin
    trust: Trust
    author: str
    space: str
    kind: str


class HookRequest(BaseModel, frozen=True):
    version: Literal[1] = 1
    operation: str
    query: str | None
    caller: HookCaller
    hits: list[HookHit]


class HookVerdict(HookText, frozen=True, extra="forbid", allow_inf_nan=False):
    """A redacted hit is served with the text given here, and no other: a field left out is served empty."""

    id: str
    verdict: Verdict
    rule: str | None = Field(None, pattern=r"^[\w .:/@-]{1,100}$", description="Shown to the caller.")

    @model_validator(mode="after")
    def _only_redaction_changes_text(self) -> Self:
        if self.verdict == "kept" and self.model_dump(
            include=set(HookText.model_fields), exclude_defaults=True
        ):
            raise ValueError("a kept hit is served unchanged: to change its text, the verdict is redacted")
        return self


class HookResponse(BaseModel, frozen=True):
    verdicts: list[HookVerdict] = Field(description="One for each hit, in any order.")
