"""The queue of overlaps."""

from fleetmem_contracts.operations.overlaps import LIST_OVERLAPS
from fleetmem_gateway.console.page_context import PageContext, View


async def overlaps(context: PageContext) -> View:
    filters = context.typed("space", "about")
    whole_tenant = context.caller.has("reviewer") and "space" not in filters
    page = await context.attempt(
        LIST_OVERLAPS, whole_tenant=whole_tenant, **filters, **context.given("cursor")
    )
    return View("overlaps", page)
