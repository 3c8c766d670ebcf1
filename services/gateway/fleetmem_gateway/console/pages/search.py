"""Searching, and browsing a space."""

from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import LIST_MEMORIES, RECALL, WHOAMI, Identity, Listing, Recalled
from fleetmem_gateway.console.page_context import PageContext, View
from fleetmem_runtime.settings import split_commas

_FILTERS = ("about", "author", "session", "since", "until", "as_of", "known_at")
_SEARCHED_SPACES = 32


async def memories(context: PageContext) -> View:
    me, filters = await context.ask(WHOAMI), _filters(context)
    fullest = [each.name for each in sorted(me.spaces, key=lambda each: -(each.count or 0))]
    space = context.query.get("space") or _first_shown(me, fullest)
    found: Recalled | Listing | FleetmemError
    if searching := bool(context.query.get("q", "").strip()):
        found = await context.attempt(
            RECALL,
            query=context.query["q"],
            spaces=[space] if "only" in context.query else fullest[:_SEARCHED_SPACES],
            limit=100 if "more" in context.query else 10,
            max_tokens=20_000,
            explain=True,
            **filters,
            **context.given("mode"),
        )
    else:
        found = await context.attempt(
            LIST_MEMORIES, space=space, **filters, **context.given("cursor", "include_past")
        )
    is_filtered = bool(filters or context.given("mode", "include_past"))
    return View("memories", found, identity=me, space=space, searching=searching, is_filtered=is_filtered)


def _first_shown(me: Identity, fullest: list[str]) -> str:
    is_used = any(each.name == me.default_space and each.count for each in me.spaces)
    return fullest[0] if fullest and not is_used else me.default_space


def _filters(context: PageContext) -> dict[str, Any]:
    lists = {name: split_commas(value) for name, value in context.given("kinds", "tags").items()}
    return context.given(*_FILTERS) | lists
