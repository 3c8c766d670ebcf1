"""Skills, and their versions."""

from fleetmem_contracts.operations.skills import GET_SKILL, LIST_SKILLS, SEARCH_SKILLS
from fleetmem_gateway.console.page_context import PageContext, View


async def skills(context: PageContext) -> View:
    if query := context.query.get("q", "").strip():
        return View(
            "skills", await context.attempt(SEARCH_SKILLS, query=query, limit=20, include_deprecated=True)
        )
    return View(
        "skills", await context.attempt(LIST_SKILLS, include_deprecated=True, **context.given("cursor"))
    )


async def skill(context: PageContext) -> View:
    return View("skill", skill=await context.ask(GET_SKILL, **context.given("name", "room", "version")))
