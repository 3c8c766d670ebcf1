"""A subject's profile."""

from fleetmem_contracts.operations.profiles import PROFILE
from fleetmem_contracts.operations.reading import WHOAMI
from fleetmem_gateway.console.page_context import PageContext, View
from fleetmem_gateway.console.pages.search import fullest_spaces


async def profile(context: PageContext) -> View:
    if not (about := context.typed("about")):
        return View("profiles", about=None)
    spaces = fullest_spaces(await context.ask(WHOAMI))
    return View(
        "profiles", await context.attempt(PROFILE, spaces=spaces, max_tokens=10_000, **about), **about
    )
