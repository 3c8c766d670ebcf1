"""The audit trail, newest first."""

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.audit import QUERY_AUDIT, AuditPage
from fleetmem_gateway.console.page_context import PageContext, View

_FILTERS = ("principal", "operation", "memory", "request_id", "kind", "since", "until")


async def trail(context: PageContext) -> View:
    filters = context.given(*_FILTERS)
    page = await latest(context, **filters, **context.given("cursor"))
    return View("audit", page, filters=filters, operations=sorted(registry()))


async def latest(context: PageContext, **filters: object) -> AuditPage | FleetmemError:
    return await context.attempt(QUERY_AUDIT, newest_first=True, **filters)
