"""Skills, and their versions."""

from fleetmem_contracts.operations.skills import GET_SKILL, LIST_SKILLS, SEARCH_SKILLS
from fleetmem_gateway.console.desk import Desk, View


async def skills(desk: Desk) -> View:
    if query := desk.query.get("q", "").strip():
        return View(
            "skills", await desk.attempt(SEARCH_SKILLS, query=query, limit=20, include_deprecated=True)
        )
    return View("skills", await desk.attempt(LIST_SKILLS, include_deprecated=True, **desk.given("cursor")))


async def skill(desk: Desk) -> View:
    return View("skill", skill=await desk.ask(GET_SKILL, **desk.given("name", "room", "version")))
