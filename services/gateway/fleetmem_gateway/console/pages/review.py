"""The review queue, and a reviewer's view of the whole tenant."""

from fleetmem_contracts.operations.review import REVIEW_QUEUE
from fleetmem_gateway.console.page_context import PageContext, View

_TABS = {
    "waiting": ["candidate", "quarantined"],
    "candidates": ["candidate"],
    "quarantined": ["quarantined"],
    "verified": ["verified"],
    "everything": ["asserted", "verified", "candidate", "quarantined"],
}


async def queue(context: PageContext) -> View:
    tab = context.query["tab"] if context.query.get("tab") in _TABS else "waiting"
    page = await context.attempt(REVIEW_QUEUE, trust=_TABS[tab], **context.given("author", "about", "cursor"))
    return View("review", page, tabs=_TABS, tab=tab)
