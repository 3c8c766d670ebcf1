"""Plays the fleet's two weeks. Each agent calls the gateway with a key of its own."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

from fleetmem import Client
from fleetmem_cli.demo import notes
from fleetmem_cli.demo.notes import CRAWLER, CURATOR, DEPLOYER, HELPDESK, ON_CALL
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import Role

KEY_DAYS = 7
_VISITOR = "demo-admin"

_Fleet = Mapping[str, Client]


def visit(operator: Client, tenant: str) -> str:
    """Fills the tenant unless that was done before, and returns a new key of its admin."""

    def key(principal: str, role: Role, rooms: list[str]) -> str:
        return operator.create_key(
            principal, role, tenant=tenant, rooms=rooms, expires_at=_ago(-KEY_DAYS)
        ).key

    principals = {each.principal for each in operator.list_keys(tenant=tenant, limit=1_000).keys}
    if _VISITOR not in principals:
        if principals:
            raise FleetmemError(
                "conflict",
                f"The tenant {tenant} is in use, so it was left alone. Name another with --tenant.",
            )
        with ExitStack() as clients:
            fleet = {
                name: clients.enter_context(Client(operator.endpoint.url, key(name, role, rooms)))
                for name, (role, rooms) in notes.MEMBERS.items()
            }
            ids = _learn(fleet)
            _correct(fleet, ids)
            _doubt(fleet)
            _work(fleet)
    return key(_VISITOR, "admin", notes.ROOMS)


def _ago(days: int, minutes: int = 0) -> datetime:
    return datetime.now(UTC) - timedelta(days=days, minutes=minutes)


def _learn(fleet: _Fleet) -> dict[str, str]:
    ids = {}
    for place, (name, note) in enumerate(notes.NOTES.items()):
        ids[name] = (
            fleet[note.author]
            .remember(
                note.content,
                space=note.space,
                kind=note.kind,
                tags=note.tags.split(),
                occurred_at=_ago(note.days_ago, minutes=13 * (len(notes.NOTES) - place)),
            )
            .id
        )
    ids["lesson"] = (
        fleet[ON_CALL]
        .remember(
            "When checkout is slow, look first at who holds billing's database connections.",
            space=notes.INCIDENTS,
            kind="lesson",
            tags=["checkout"],
            importance=0.9,
            occurred_at=_ago(5),
            sources=[ids["slow"], ids["cause"]],
        )
        .id
    )
    fleet[ON_CALL].link(ids["slow"], "caused_by", ids["cause"])
    fleet[ON_CALL].link(ids["conflict"], "contradicts", ids["retries"])
    return ids


def _correct(fleet: _Fleet, ids: Mapping[str, str]) -> None:
    fleet[DEPLOYER].revise(
        ids["database"],
        "Billing runs on Postgres 17, with one replica in a second region.",
        reason="Upgraded in the maintenance window.",
        valid_from=_ago(2),
    )
    for name in ("freeze", "slow", "cause", "lesson"):
        fleet[CURATOR].review(ids[name], "approve", reason="Matches the team's own records.")
    fleet[CURATOR].review(ids["shortcut"], "reject", reason="Hotfixes run the tests too.")


def _doubt(fleet: _Fleet) -> None:
    """Leaves work in the review queue."""
    for text in notes.SCRAPED:
        scraped = fleet[CRAWLER].remember(text, space=notes.SUPPORT, tags=["scraped"], occurred_at=_ago(1))
        fleet[CURATOR].review(scraped.id, "quarantine", reason="From a page that anyone can edit.")
    for (name, space, session), turns in notes.CONVERSATIONS.items():
        messages = [{"role": role, "content": content} for role, content in turns]
        fleet[name].call("remember_conversation", messages=messages, session=session, space=space)


def _work(fleet: _Fleet) -> None:
    """Leaves skills, and reads and refusals in the audit trail."""
    for text in (notes.SKILL, notes.SKILL + "4. Tell support-bot which orders were affected.\n"):
        fleet[DEPLOYER].publish_skill(
            "roll-back", "Undo a bad release. Use it when errors rise after one.", text
        )
    for name, questions in notes.QUESTIONS.items():
        for question in questions:
            fleet[name].recall(question, spaces=notes.MEMBERS[name][1], limit=3)
    with suppress(FleetmemError):
        fleet[CRAWLER].remember(notes.NOTES["shortcut"].content, space=notes.PLATFORM)
    with suppress(FleetmemError):
        fleet[HELPDESK].recall("deploy keys", spaces=[notes.PLATFORM])
