"""Health. Each panel is asked for by itself, so a service that is down costs only its own."""

import asyncio
from collections import Counter
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.audit import AuditPage
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.operations.dead_letters import LIST_DEAD_LETTERS
from fleetmem_contracts.operations.health import CONSUMER_STATUS, EXTRACTION_ACTIVITY, MEMORY_ACTIVITY
from fleetmem_gateway.console.page_context import PageContext, View
from fleetmem_gateway.console.pages.audit import latest

_LATEST_CALLS = 500
_BARS = 6


async def health(context: PageContext) -> View:
    async def panel(operation: Operation[Any, Any], **arguments: object) -> object:
        return await context.attempt(operation, **arguments) if context.may(operation) else None

    MEMORY_ACTIVITY.authorise(context.caller)
    # First, or it would find the audit behind by this very page's calls.
    consumers = await panel(CONSUMER_STATUS)
    activity, jobs, letters, calls = await asyncio.gather(
        panel(MEMORY_ACTIVITY),
        panel(EXTRACTION_ACTIVITY, limit=10),
        panel(LIST_DEAD_LETTERS, limit=10, **context.given("after")),
        latest(context, kind="call", limit=_LATEST_CALLS),
    )
    return View(
        "health",
        consumers=consumers,
        activity=activity,
        jobs=jobs,
        letters=letters,
        calls=calls if isinstance(calls, FleetmemError) else _tallies(calls),
    )


def _tallies(page: AuditPage) -> dict[str, object]:
    operations, principals, outcomes = Counter[str](), Counter[str](), Counter[str]()
    for record in page.records:
        operations[record.operation or "unknown"] += record.count or 1
        principals[record.principal or "unknown"] += record.count or 1
        outcomes[record.outcome or "unknown"] += record.count or 1
    return {
        "total": outcomes.total(),
        "refused": outcomes.total() - outcomes["ok"],
        "operations": operations.most_common(_BARS),
        "principals": principals.most_common(_BARS),
    }
