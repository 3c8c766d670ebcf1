import asyncio
import base64
import json

import pytest

from fleetmem_bus.intake import Intake
from tests.support.agents import unique
from tests.support.disk import files_holding
from tests.support.installation import wait_until
from tests.support.publishing import contents, event


async def test_a_broken_event_is_a_dead_letter_and_blocks_nothing(line, agent, admin):
    for message in (event(content="Before."), b'{"text":', event(content="After.")):
        await line.send(message)
    first, broken, last = [await line.outcome() for _ in range(3)]

    assert (first["result"]["status"], last["result"]["status"]) == ("stored", "stored")
    assert contents(agent) == ["Before.", "After."]
    [letter] = admin.list_dead_letters()["dead_letters"]
    assert (letter["id"], letter["text"], letter["replayable"]) == (broken["dead_letter"], '{"text":', False)
    assert letter["reason"] == broken["error"]
    assert "not valid JSON" in letter["reason"]["detail"]


async def test_the_subject_names_the_author(line, agent):
    outcome = await line.ask(event(content="Mine.") | {"tenant": "other", "actor": "other"})

    memory = agent.get_memory(id=outcome["result"]["id"])
    assert (memory["author"], memory["origin"], memory["trust"]) == (agent.principal, "published", "asserted")


async def test_source_and_id_take_effect_once_in_every_mode(line, agent):
    turn = event(id="7 %", content="Thanks!", kind="message")
    data = json.dumps(turn["data"])
    binary = {"ce-specversion": "1.0", "CE-ID": "7%20%25", "ce-source": "tests", "ce-type": turn["type"]}
    encoded = {**turn, "data": None, "data_base64": base64.b64encode(data.encode()).decode()}

    assert (await line.ask(turn))["result"]["status"] == "stored"
    for again in ((data.encode(), binary), (encoded,), (turn | {"data": data},)):
        assert (await line.ask(*again))["result"]["status"] == "duplicate"
    assert (await line.ask(event(id="7 %", content="Other.")))["error"]["code"] == "conflict"
    assert (await line.ask(turn | {"source": "elsewhere"}))["result"]["status"] == "stored"
    assert contents(agent) == ["Thanks!", "Thanks!"]


async def test_a_publishers_events_keep_their_order(line, agent):
    turns = [f"Turn {number}." for number in range(70)]
    await asyncio.gather(*(line.send(event(content=turn, kind="message")) for turn in turns))
    outcomes = [await line.outcome() for _ in turns]

    assert contents(agent) == turns
    forget = event("fleetmem.forget.v1", id="forget")
    forget["data"] = {"id": outcomes[0]["result"]["id"], "confirm": True}
    assert (await line.ask(forget))["result"]["status"] == "retracted"


@pytest.mark.parametrize(
    ("message", "code", "named"),
    [
        (event("fleetmem.create_key.v1", principal="x", role="admin"), "invalid", "type"),
        (event(content="x") | {"specversion": "0.3"}, "invalid", "specversion"),
        (event(content="x") | {"id": ""}, "invalid", "id"),
        (event(text="x"), "invalid", "content"),
        (event(content="x" * 100_001), "too_large", "100,000"),
        (b"[]", "invalid", "object"),
        (b"", "invalid", "specversion"),
        (b"\xff\xfe{\0}\0", "invalid", "UTF-8"),
        (b'{"data":"\\ud800', "invalid", "JSON"),
        (b"[" * 5_000, "too_large", "nested"),
    ],
    ids=range(10),
)
async def test_a_bad_event_gets_an_outcome_that_names_the_cause(line, message, code, named):
    outcome = await line.ask(message)

    assert outcome["error"]["code"] == code
    assert named in outcome["error"]["detail"]
    assert outcome["dead_letter"]


async def test_a_refusal_is_audited(line, agent, admin):
    await line.ask(event(content=" "))

    def refusals():
        records = admin.query_audit(principal=agent.principal)["records"]
        return [(record["operation"], record["outcome"]) for record in records]

    assert wait_until(refusals) == [("remember", "invalid")]


async def test_a_header_that_looks_like_the_servers_blocks_nothing(line):
    assert (await line.ask(event(content="Odd."), {"Status": "408"}))["result"]


async def test_a_secret_is_on_no_disk_once_its_event_is_handled(fleet, line, agent, admin):
    password = unique("Fake-pw")
    url = f"postgres://app:{password}@db.example/x"
    escaped = url.replace("/", "\\/").replace("@", "\\u0040")
    messages = [
        event(content=f"Use {url}") | {"subject": url},
        event(id=url, content=url, unknown={url: url}),
        f'{{"data": {{"content": "{escaped}", '.encode(),
    ]
    for message in messages:
        await line.ask(message, {"note": url})
    await line.ask(event(content="The last."))

    assert contents(agent)[0].endswith("@db.example/x")
    assert ["@db.example/x" in each["text"] for each in admin.list_dead_letters()["dead_letters"]] == [
        True
    ] * 2
    assert files_holding(fleet.data, "The last.")
    assert not files_holding(fleet.data, password)
    assert password not in fleet.output()


async def test_extraction_submits_as_its_own_origin_and_leaves_no_text_behind(line, agent, admin):
    intake, kind = Intake(line.client), "fleetmem.remember.v1"
    await intake.submit_extracted(agent.tenant, agent.principal, kind, "1", {"content": "Derived."})
    await intake.submit_extracted(agent.tenant, agent.principal, kind, "2", {"content": "Bad.", "kind": "?"})
    stored, _ = await line.outcome(), await line.outcome()

    assert agent.get_memory(id=stored["result"]["id"])["origin"] == "extracted"
    assert [letter["text"] for letter in admin.list_dead_letters()["dead_letters"]] == [None]
