"""The review queue, and a reviewer's view of the whole tenant."""

from fleetmem_contracts.operations.review import REVIEW_QUEUE
from fleetmem_gateway.console.desk import Desk, View

_TABS = {
    "waiting": ["candidate", "quarantined"],
    "candidates": ["candidate"],
    "quarantined": ["quarantined"],
    "verified": ["verified"],
    "everything": ["asserted", "verified", "candidate", "quarantined"],
}


async def queue(desk: Desk) -> View:
    tab = desk.query["tab"] if desk.query.get("tab") in _TABS else "waiting"
    page = await desk.attempt(REVIEW_QUEUE, trust=_TABS[tab], **desk.given("author", "about", "cursor"))
    return View("review", page, tabs=_TABS, tab=tab)
