"""The policy: change it, see what that would do, and only then save it."""

from collections.abc import Mapping
from typing import get_args

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.policies import FINDING_KINDS, ORIGINS, Action
from fleetmem_contracts.operations.policy import GET_POLICY, PREVIEW_POLICY, SET_POLICY, PolicyView
from fleetmem_gateway.console.page_context import PageContext, Redirect, View

_CELLS = {f"{finding}.{origin}": (finding, origin) for finding in FINDING_KINDS for origin in ORIGINS}


async def policy(context: PageContext) -> View:
    present = await context.ask(GET_POLICY)
    return _view(present, _as_form(present), None)


async def change(context: PageContext) -> View | Redirect:
    present, form = await context.ask(GET_POLICY), context.form
    rules = [
        {"finding": finding, "origins": [origin], "action": form[cell]}
        for cell, (finding, origin) in _CELLS.items()
        if cell in form
    ]
    if "save" not in form:
        return _view(
            present, form, await context.attempt(PREVIEW_POLICY, rules=rules, cursor=form.get("cursor"))
        )
    saved = await context.attempt(
        SET_POLICY,
        rules=rules,
        withhold_candidates="withhold_candidates" in form,
        expected_version=form.get("version"),
    )
    return _view(present, form, saved) if isinstance(saved, FleetmemError) else Redirect("policy?saved=1")


def _as_form(present: PolicyView) -> dict[str, str]:
    form: dict[str, str] = {
        cell: present.actions[finding][origin] for cell, (finding, origin) in _CELLS.items()
    }
    form["version"] = str(present.version)
    return form | ({"withhold_candidates": "true"} if present.withhold_candidates else {})


def _view(present: PolicyView, form: Mapping[str, str], outcome: object) -> View:
    before = _as_form(present)
    return View(
        "policy",
        outcome,
        policy=present,
        form=form,
        changed=[name for name in (*_CELLS, "withhold_candidates") if form.get(name) != before.get(name)],
        findings=FINDING_KINDS,
        origins=ORIGINS,
        choices=get_args(Action),
    )
