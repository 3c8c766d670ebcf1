"""`handoff` and `record_decision`."""

from functools import partial
from typing import Any

from fleetmem_contracts.operations.workflow import HANDOFF, RECORD_DECISION, Handoff, RecordDecision
from fleetmem_contracts.operations.writing import Remember, Remembered
from fleetmem_ingest.domain import workflow
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(HANDOFF, partial(record, runtime), quarantines=True),
        Handler(RECORD_DECISION, partial(record, runtime), quarantines=True),
    ]


async def record(runtime: Runtime, request: Request[Handoff] | Request[RecordDecision]) -> Remembered:
    given = Remember.parse(workflow.arguments(request.arguments), runtime.limits)
    return await Writer(runtime, request).remember(given)
