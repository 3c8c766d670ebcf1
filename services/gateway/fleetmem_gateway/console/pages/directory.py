"""Keys, rooms and their members."""

from datetime import UTC, datetime

from fleetmem_contracts.operations.keys import LIST_KEYS, KeyView
from fleetmem_contracts.operations.rooms import LIST_MEMBERS, LIST_ROOMS
from fleetmem_gateway.console.page_context import PageContext, View


async def keys(context: PageContext) -> View:
    page = await context.attempt(LIST_KEYS, limit=50, **context.given("tenant", "after"))
    return View("keys", page, now=datetime.now(UTC))


async def key_named(context: PageContext) -> KeyView | None:
    """Keys are listed by id, so it is among the few that follow the id's own beginning."""
    key_id = context.query.get("key_id", "")
    page = await context.ask(LIST_KEYS, after=key_id[:-1] or None, limit=16, **context.given("tenant"))
    return next((key for key in page.keys if key.key_id == key_id), None)


async def rooms(context: PageContext) -> View:
    return View("rooms", await context.attempt(LIST_ROOMS, all=context.caller.has("admin")))


async def room(context: PageContext) -> View:
    return View("room", await context.ask(LIST_MEMBERS, **context.given("space", "after")))
