"""Operations that keep shared memory current: corrections, and the queue of pairs that may need one."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fleetmem_contracts.errors import Problem
from fleetmem_contracts.events.overlaps import Relationship
from fleetmem_contracts.fields import Content, Limited, Name, Reason, Screening, SpaceName, Token, Unquoted
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.excerpts import Excerpt
from fleetmem_contracts.operations.reading import Degradation, Served
from fleetmem_contracts.operations.writing import IdempotencyKey, Identified, InBranch, Looked
from fleetmem_contracts.shapes import ALWAYS


class Correct(Arguments):
    id: Token = Field(description="The outdated memory.")
    content: Content | None = Field(None, description="What is true now.")
    by: Token | None = Field(None, description="Or the id of a memory that says so.")
    reason: Reason | None = None
    branch: InBranch = None
    idempotency_key: IdempotencyKey = None

    @model_validator(mode="after")
    def _has_one_successor(self) -> Self:
        if (self.content is None) == (self.by is None):
            raise ValueError("give either content or by")
        return self


class Corrected(Looked, Identified):
    id: str = Field(description="Of the successor.")
    status: Literal["corrected", "proposed"] = Field(
        description="proposed: both stay active until the first author or a reviewer decides."
    )
    redactions: dict[str, int] = Field(default={}, description="What was removed: a count for each kind.")


class ListOverlaps(Arguments):
    space: SpaceName | None = Field(None, description="Omit for your default space and your rooms.")
    memory: Token | None = Field(None, description="Instead: this memory's pairs, settled ones too.")
    about: Name | None = Field(None, description="Only pairs of which both are about this subject.")
    whole_tenant: bool = Field(False, description="For a reviewer, instead: of every space.")
    limit: int = Field(20, ge=1, le=100)
    cursor: Token | None = Field(None, description="next_cursor of the page before.")


class VerdictView(Result):
    verdict: Relationship
    judge: str
    at: datetime


class OverlapView(Result):
    id: str
    older: Excerpt
    newer: Excerpt
    proposal: VerdictView | None = Field(None, description="A verdict that waits for someone who may decide.")
    settled: VerdictView | None = Field(None, description="Only with `memory`.")


class Overlaps(Served):
    overlaps: Annotated[list[OverlapView], ALWAYS] = Field(description="Likeliest first.")
    next_cursor: str | None
    degraded: list[Degradation] = Field(description="Names `overlaps` while pairs are still being sought.")


class Resolution(Arguments):
    id: Token
    verdict: Relationship | Literal["open"] = Field(
        description="replaces: the newer makes the older untrue. same: they say the same. "
        "both: each holds by itself. open: undo a verdict or a proposal."
    )


class ResolveOverlaps(Arguments):
    verdicts: Annotated[
        list[Resolution], Field(min_length=1), Limited("max_batch_items"), Unquoted, Screening.OPAQUE
    ]
    if_unsettled: bool = Field(False, description="Refuse a pair that someone has settled meanwhile.")


class Resolved(Result):
    id: str
    status: Literal["corrected", "grouped", "kept", "proposed", "open"]


class Unresolved(Result):
    id: str
    error: Problem


class ResolvedOverlaps(Result):
    results: list[Resolved | Unresolved]


CORRECT = Operation(
    "correct",
    "Replace an outdated memory, a teammate's too, by new content or by a stored memory. The old one stays as "
    "history.",
    Correct,
    Corrected,
    service="ingest",
    role="writer",
    toolset="core",
    effect="adds",
    confinable=True,
)
LIST_OVERLAPS = Operation(
    "list_overlaps",
    "List pairs of memories in which the newer may replace or repeat the older. Judge them with resolve_overlaps.",
    ListOverlaps,
    Overlaps,
    service="retrieval",
    role="reader",
    toolset="manage",
    effect="reads",
    confinable=True,
)
RESOLVE_OVERLAPS = Operation(
    "resolve_overlaps",
    "Judge pairs from list_overlaps. Say replaces only if the older is no longer true; if unsure, say both. "
    "Nothing is deleted. Each gets a result or an error.",
    ResolveOverlaps,
    ResolvedOverlaps,
    service="ingest",
    role="writer",
    toolset="manage",
    effect="adds",
    seconds=120,
    confinable=True,
)
