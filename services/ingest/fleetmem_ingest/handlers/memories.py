"""Remembering and revising."""

from functools import partial
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations import writing
from fleetmem_contracts.operations.writing import (
    Refused,
    Remember,
    Remembered,
    RememberedMany,
    RememberMany,
    Revise,
)
from fleetmem_ingest.domain import drafts
from fleetmem_ingest.journal import now
from fleetmem_ingest.settings import IngestSettings
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import screen
from fleetmem_runtime.settings import load


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    settings = load(IngestSettings)
    similar = settings.similar_wait_seconds if settings.similar else None
    return [
        Handler(writing.REMEMBER, partial(remember, runtime, similar=similar), quarantines=True),
        Handler(writing.REMEMBER_MANY, partial(remember_many, runtime)),
        Handler(writing.REVISE, partial(revise, runtime), quarantines=True),
    ]


async def remember(runtime: Runtime, request: Request[Remember], similar: float | None = None) -> Remembered:
    return await Writer(runtime, request).remember(request.arguments, similar=similar)


async def remember_many(runtime: Runtime, request: Request[RememberMany]) -> RememberedMany:
    """An outage fails the whole call: going on would put later items ahead of the ones that failed."""
    items = [_parsed(runtime, item) for item in request.arguments.items]
    parsed = [item for item in items if isinstance(item, Remember)]
    screened = iter(await screen(runtime.client, request.caller, parsed, "memory"))
    results: list[Remembered | Refused] = []
    for item in items:
        clean = next(screened) if isinstance(item, Remember) else item
        try:
            if isinstance(clean, FleetmemError):
                raise clean
            one = Request(request.caller, request.id, clean.arguments, clean.redactions, clean.quarantine)
            results.append(await remember(runtime, one))
        except FleetmemError as error:
            if error.code == "unavailable":
                raise
            results.append(Refused(error=error.problem))
    return RememberedMany(results=results)


def _parsed(runtime: Runtime, item: object) -> Remember | FleetmemError:
    try:
        return Remember.parse(item, runtime.limits)
    except FleetmemError as error:
        return error


async def revise(runtime: Runtime, request: Request[Revise]) -> Remembered:
    writer, given = Writer(runtime, request), request.arguments
    return await writer.remember(drafts.revision(await writer.find(given.id), given, now()), given.reason)
