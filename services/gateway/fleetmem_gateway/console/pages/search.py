"""Searching, and browsing a space."""

from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import LIST_MEMORIES, RECALL, WHOAMI, Identity, Listing, Recalled
from fleetmem_gateway.console.desk import Desk, View
from fleetmem_runtime.settings import split_commas

_FILTERS = ("about", "author", "session", "since", "until", "as_of", "known_at")
_SEARCHED_SPACES = 32


async def memories(desk: Desk) -> View:
    me, filters = await desk.ask(WHOAMI), _filters(desk)
    fullest = [each.name for each in sorted(me.spaces, key=lambda each: -(each.count or 0))]
    space = desk.query.get("space") or _first_shown(me, fullest)
    found: Recalled | Listing | FleetmemError
    if searching := bool(desk.query.get("q", "").strip()):
        found = await desk.attempt(
            RECALL,
            query=desk.query["q"],
            spaces=[space] if "only" in desk.query else fullest[:_SEARCHED_SPACES],
            limit=100 if "more" in desk.query else 10,
            max_tokens=20_000,
            explain=True,
            **filters,
            **desk.given("mode"),
        )
    else:
        found = await desk.attempt(
            LIST_MEMORIES, space=space, **filters, **desk.given("cursor", "include_past")
        )
    is_filtered = bool(filters or desk.given("mode", "include_past"))
    return View("memories", found, identity=me, space=space, searching=searching, is_filtered=is_filtered)


def _first_shown(me: Identity, fullest: list[str]) -> str:
    is_used = any(each.name == me.default_space and each.count for each in me.spaces)
    return fullest[0] if fullest and not is_used else me.default_space


def _filters(desk: Desk) -> dict[str, Any]:
    lists = {name: split_commas(value) for name, value in desk.given("kinds", "tags").items()}
    return desk.given(*_FILTERS) | lists
