"""The audit trail, newest first."""

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.audit import QUERY_AUDIT, AuditPage
from fleetmem_gateway.console.desk import Desk, View

_FILTERS = ("principal", "operation", "memory", "request_id", "kind", "since", "until")


async def trail(desk: Desk) -> View:
    filters = desk.given(*_FILTERS)
    page = await latest(desk, **filters, **desk.given("cursor"))
    return View("audit", page, filters=filters, operations=sorted(registry()))


async def latest(desk: Desk, **filters: object) -> AuditPage | FleetmemError:
    return await desk.attempt(QUERY_AUDIT, newest_first=True, **filters)
