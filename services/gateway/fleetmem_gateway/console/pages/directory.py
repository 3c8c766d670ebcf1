"""Keys, rooms and their members."""

from datetime import UTC, datetime

from fleetmem_contracts.operations.keys import LIST_KEYS, KeyView
from fleetmem_contracts.operations.rooms import LIST_MEMBERS, LIST_ROOMS
from fleetmem_gateway.console.desk import Desk, View


async def keys(desk: Desk) -> View:
    page = await desk.attempt(LIST_KEYS, limit=50, **desk.given("tenant", "after"))
    return View("keys", page, now=datetime.now(UTC))


async def key_named(desk: Desk) -> KeyView | None:
    """Keys are listed by id, so it is among the few that follow the id's own beginning."""
    key_id = desk.query.get("key_id", "")
    page = await desk.ask(LIST_KEYS, after=key_id[:-1] or None, limit=16, **desk.given("tenant"))
    return next((key for key in page.keys if key.key_id == key_id), None)


async def rooms(desk: Desk) -> View:
    return View("rooms", await desk.attempt(LIST_ROOMS, all=desk.caller.has("admin")))


async def room(desk: Desk) -> View:
    return View("room", await desk.ask(LIST_MEMBERS, **desk.given("space", "after")))
