"""Many items in one call. Each is validated, screened and refused by itself."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.base import ArgumentsT, ResultT
from fleetmem_contracts.operations.writing import Refused
from fleetmem_runtime.operations import Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import screen

_SHARING = 32
"""So many items in a row are written by one reading of the tenant's rules and of their space."""


async def each_memory(
    runtime: Runtime,
    request: Request[Any],
    kind: type[ArgumentsT],
    items: Sequence[object],
    store: Callable[[Runtime, Request[ArgumentsT]], Awaitable[ResultT]],
) -> list[ResultT | Refused]:
    parsed = [_parsed(runtime, kind, item) for item in items]
    valid = [item for item in parsed if not isinstance(item, FleetmemError)]
    screened = iter(await screen(runtime.client, request.caller, valid, "memory"))
    results: list[ResultT | Refused] = []
    for position, item in enumerate(parsed):
        if position % _SHARING == 0:
            shared: dict[str, Any] = {}
        clean = item if isinstance(item, FleetmemError) else next(screened)
        if isinstance(clean, FleetmemError):
            results.append(Refused(error=clean.problem))
        else:
            one = Request(
                request.caller, request.id, clean.arguments, clean.redactions, clean.quarantine, shared
            )
            results.append(await or_refused(store(runtime, one)))
    return results


async def or_refused(work: Awaitable[ResultT]) -> ResultT | Refused:
    """An outage fails the whole call: going on would put later items ahead of the ones that failed."""
    try:
        return await work
    except FleetmemError as error:
        if error.code == "unavailable":
            raise
        return Refused(error=error.problem)


def _parsed(runtime: Runtime, kind: type[ArgumentsT], item: object) -> ArgumentsT | FleetmemError:
    try:
        return kind.parse(item, runtime.limits)
    except FleetmemError as error:
        return error
