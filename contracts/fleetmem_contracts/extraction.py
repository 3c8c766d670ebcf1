"""What the extraction service tells ingest and the gateway. None of it is public."""

from typing import Annotated, Any

from pydantic import BaseModel

from fleetmem_contracts.events.extractions import Trouble
from fleetmem_contracts.fields import Screening, Token
from fleetmem_contracts.operations.base import Arguments, Operation
from fleetmem_contracts.operations.conversations import Job

REPORT_EVENT = "fleetmem.extraction.v1"


class Report(Arguments):
    """One attempt at a job."""

    job_id: Token
    attempt: int
    items: Annotated[list[dict[str, Any]], Screening.OPAQUE]
    """The arguments of a `remember` each, validated and screened one by one."""
    unread: list[Token]
    dropped: Annotated[dict[str, int], Screening.OPAQUE]
    troubles: Annotated[list[Trouble], Screening.OPAQUE]
    idempotency_key: Token | None = None


class ModelHealth(BaseModel):
    trouble: Trouble | None
    """What went wrong with the latest window that this replica gave the model."""


REPORT_EXTRACTION = Operation(
    "report_extraction",
    "Remember what an attempt found, and finish its job.",
    Report,
    Job,
    service="ingest",
    role="writer",
    toolset="conversations",
    effect="adds",
)
"""Declared outside the registry, so only INTAKE leads to it."""
