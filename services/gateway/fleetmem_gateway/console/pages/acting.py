"""Asks whether to do an action, and does it."""

from collections.abc import Mapping

from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.console.actions import ACTIONS, Action
from fleetmem_gateway.console.desk import Desk, Redirect, View, is_place, place
from fleetmem_gateway.console.pages.directory import key_named
from fleetmem_gateway.console.pages.memory import reader
from fleetmem_runtime.settings import split_commas


async def confirm(name: str, desk: Desk, refusal: FleetmemError | None = None) -> View:
    """After a refusal, the form holds what was typed."""
    action = ACTIONS[name]
    action.operation.authorise(desk.caller)
    memory = key = None
    typed: Mapping[str, str] = desk.form
    if action.is_on_memory:
        memory = await desk.attempt(reader(desk), **desk.given("id"))
        if refusal is None:
            if isinstance(memory, FleetmemError):
                raise memory
            typed = {"content": memory.content or ""}
    elif "key_id" in action.subject:
        key = await key_named(desk)
    back = _back(desk) or (place("memory", **desk.given("id")) if action.is_on_memory else action.section)
    return View("confirm", refusal, name=name, action=action, memory=memory, key=key, typed=typed, back=back)


async def perform(name: str, desk: Desk) -> View | Redirect:
    action = ACTIONS[name]
    result = await desk.attempt(action.operation, **_arguments(action, desk))
    if isinstance(result, FleetmemError):
        return await confirm(name, desk, result)
    if not action.done:
        return View(f"results/{name}", result, action=action)
    if "in_place" in desk.form:
        return View("results/in_place", action=action)
    after = _back(desk) or (action.then(result) if action.then else action.section)
    return Redirect(f"{after}{'&' if '?' in after else '?'}done={name}")


def _arguments(action: Action, desk: Desk) -> dict[str, object]:
    typed = {
        each.name: split_commas(desk.form[each.name]) if each.kind == "list" else desk.form[each.name]
        for each in action.inputs
        if each.name in desk.form
    }
    return {**desk.given(*action.subject), **typed, **action.fixed}


def _back(desk: Desk) -> str | None:
    back = desk.query.get("back", "")
    return back if is_place(back) else None
