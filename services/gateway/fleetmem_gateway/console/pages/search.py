"""Searching one's own spaces or the whole tenant, and browsing a space."""

from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.ids import MEMORY_ID
from fleetmem_contracts.operations.reading import LIST_MEMORIES, RECALL, WHOAMI, Identity, Listing, Recalled
from fleetmem_contracts.operations.review import SEARCH_TENANT
from fleetmem_gateway.console import forms
from fleetmem_gateway.console.page_context import PageContext, Redirect, View, place

_FILTERS = ("about", "author", "session", "since", "until", "as_of", "known_at")
_SEARCHED_SPACES = 32


async def memories(context: PageContext) -> View | Redirect:
    if MEMORY_ID.fullmatch(identity := context.query.get("q", "").strip()):
        return Redirect(place("memory", id=identity))
    me, filters = await context.ask(WHOAMI), _filters(context)
    fullest = fullest_spaces(me)
    space = context.query.get("space") or _first_shown(me, fullest)
    found: Recalled | Listing | FleetmemError
    if searching := bool(context.query.get("q", "").strip()):
        found = await context.attempt(
            RECALL,
            query=context.query["q"],
            spaces=[space] if "only" in context.query else fullest,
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


async def find(context: PageContext) -> View:
    """Nothing is read until the reviewer asks, since all that is shown is recorded as served."""
    SEARCH_TENANT.authorise(context.caller)
    asked = context.typed("space", "owner", "about", "author", "since", "until", "status")
    if query := context.query.get("q", "").strip():
        asked |= {"query": query, "limit": 100 if "more" in context.query else 20}
    found = await context.attempt(SEARCH_TENANT, **asked, **context.given("cursor")) if asked else None
    return View("find", found)


def fullest_spaces(me: Identity) -> list[str]:
    """As many of the caller's as one read may search."""
    return [each.name for each in sorted(me.spaces, key=lambda each: -(each.count or 0))][:_SEARCHED_SPACES]


def _first_shown(me: Identity, fullest: list[str]) -> str:
    is_used = any(each.name == me.default_space and each.count for each in me.spaces)
    return fullest[0] if fullest and not is_used else me.default_space


def _filters(context: PageContext) -> dict[str, Any]:
    kinds, tags = forms.listed(context.query.get("kinds", "")), forms.tags(context.query.get("tags", ""))
    return context.typed(*_FILTERS) | {
        name: each for name, each in (("kinds", kinds), ("tags", tags)) if each
    }
