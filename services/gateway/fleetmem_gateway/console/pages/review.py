"""The review queue."""

from typing import Any

from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.operations.review import REVIEW_QUEUE, SEARCH_TENANT
from fleetmem_gateway.console.page_context import PageContext, View

_TABS: dict[str, tuple[Operation[Any, Any], dict[str, object]]] = {
    "waiting": (REVIEW_QUEUE, {"trust": ["candidate", "quarantined"]}),
    "candidates": (REVIEW_QUEUE, {"trust": ["candidate"]}),
    "quarantined": (REVIEW_QUEUE, {"trust": ["quarantined"], "include_held": True}),
    "verified": (REVIEW_QUEUE, {"trust": ["verified"]}),
    "rejected": (SEARCH_TENANT, {"status": "rejected"}),
    "retracted": (SEARCH_TENANT, {"status": "retracted"}),
    "everything": (REVIEW_QUEUE, {"trust": ["asserted", "verified", "candidate", "quarantined"]}),
}


async def queue(context: PageContext) -> View:
    tab = context.query["tab"] if context.query.get("tab") in _TABS else "waiting"
    operation, chosen = _TABS[tab]
    page = await context.attempt(
        operation, **chosen, **context.typed("author", "about"), **context.given("cursor")
    )
    return View("review", page, tabs=_TABS, tab=tab)
