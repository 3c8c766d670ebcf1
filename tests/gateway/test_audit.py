"""Every mutation, refusal and read is recorded, by ids alone."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleetmem_bus.streams import Stream
from fleetmem_contracts.operations import registry
from tests.support.agents import http
from tests.support.installation import wait_until
from tests.support.mcp_calls import call, send


@pytest.fixture
def reviewer(fleet, agent):
    return fleet.agent(agent.tenant, role="reviewer")


def calls_of(reviewer, agent):
    records = reviewer.query_audit(principal=agent.principal, kind="call", limit=1_000)["records"]
    return [(record["operation"], record["outcome"]) for record in records]


def test_each_change_has_a_record_of_its_call_and_of_its_event(agent, reviewer):
    first = agent.remember(content="Billing runs on Postgres 14.")["id"]
    second = agent.revise(id=first, content="Billing runs on Postgres 17.")["id"]
    agent.forget(id=second, confirm=True)
    agent.restore(id=second)
    calls = reviewer.query_audit(principal=agent.principal, kind="call")["records"]
    expected = {"remember": "recorded", "revise": "superseded", "forget": "retracted", "restore": "restored"}
    assert [record["operation"] for record in calls] == list(expected)
    for record in calls:
        assert (record["outcome"], record["key_id"]) == ("ok", agent.key_id)
        events = reviewer.query_audit(request_id=record["request_id"], kind="event")["records"]
        assert f"fleetmem.memory.{expected[record['operation']]}.v1" in [
            event["operation"] for event in events
        ]
    assert reviewer.verify_audit()["problems"] == []


def test_a_memorys_records_say_who_was_served_it(agent, reviewer):
    wanted = agent.remember(content="Canary label is plum-4471-q")["id"]
    agent.remember(content="Kept elsewhere.", space="other")
    agent.recall(query="plum-4471-q")
    agent.recall(query="elsewhere", spaces=["other"])
    call(agent, "get_memory", id=wanted)
    agent.list_memories()
    records = reviewer.query_audit(memory=wanted, kind="call")["records"]
    assert [record["operation"] for record in records] == [
        "remember",
        "recall",
        "get_memory",
        "list_memories",
    ]


def test_a_refusal_of_any_operation_is_recorded(agent, reviewer):
    refusals = [(name, agent.refused(name, unheard_of=1)["code"]) for name in registry()]
    assert calls_of(reviewer, agent) == refusals


def test_what_never_reached_an_operation_is_recorded_too(agent, reviewer):
    http().post(f"{agent.url}/v1/remember", content=b"{", headers=agent.headers)
    agent.refused("no_such_operation")
    send(agent, "tools/call", {"name": "recall", "arguments": "not an object"})
    assert calls_of(reviewer, agent) == [
        ("remember", "invalid"),
        ("unknown", "not_found"),
        ("recall", "invalid"),
    ]


def test_a_flood_from_a_revoked_key_is_counted_under_its_name(fleet, agent):
    admin = fleet.agent(agent.tenant, role="admin")
    admin.revoke_key(key_id=agent.key_id)
    for _ in range(30):
        agent.refused("whoami")

    def records():
        return admin.query_audit(principal=agent.principal)["records"]

    wait_until(lambda: sum(record["count"] for record in records()) == 30)
    assert {record["outcome"] for record in records()} == {"unauthenticated"}
    assert len(records()) < 30


async def test_nothing_is_served_while_its_record_cannot_be_stored(watched):
    agent = watched.agent(role="reviewer")
    stored = agent.remember(content="The spare key is in the greenhouse.")
    async with watched.nats() as client:
        access = Stream(client, "ACCESS")
        config = (await access.info())["config"]

        async def listen_to(subjects):
            await access.request(
                "$JS.API.STREAM.UPDATE.ACCESS", json.dumps(config | {"subjects": subjects}).encode()
            )

        await listen_to(["elsewhere"])
        try:
            problem = agent.refused("get_memory", id=stored["id"])
        finally:
            await listen_to(config["subjects"])
    assert problem["code"] == "unavailable"
    assert "greenhouse" not in json.dumps(problem)
    assert len(wait_until(lambda: agent.query_audit(operation="get_memory")["records"])) == 1


def test_the_trail_holds_no_text(agent, reviewer):
    word = "quillfern"
    stored = agent.remember(content=word, space=word, tags=[word], about=word, idempotency_key=word)
    agent.recall(query=word, spaces=[word])
    agent.forget(id=stored["id"], reason=word, confirm=True)
    agent.refused("get_memory", id=word)
    agent.refused(word)
    trail = json.dumps(reviewer.export_audit())
    assert stored["id"] in trail
    assert word not in trail
    assert hashlib.sha256(word.encode()).hexdigest() not in trail


def test_a_tenant_sees_its_own_trail_and_an_operator_any(fleet, agent, reviewer):
    agent.whoami()
    stranger = fleet.agent(role="admin")
    for name in ("verify_audit", "query_audit", "export_audit", "audit_checkpoint"):
        assert stranger.refused(name, tenant=agent.tenant)["code"] == "forbidden"
    assert {record["tenant"] for record in stranger.export_audit()["records"]} == {stranger.tenant}
    assert fleet.agent(role="operator").query_audit(tenant=agent.tenant, principal=agent.principal)["records"]


def test_pages_and_times_divide_the_trail_without_gap_or_repeat(agent, reviewer):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: agent.remember(content=f"Note {number}."), range(12)))
    whole = reviewer.query_audit(operation="remember")["records"]
    assert len(whole) == 12
    paged, page = [], {"next_cursor": "0"}
    while page["next_cursor"]:
        page = reviewer.query_audit(operation="remember", limit=5, cursor=page["next_cursor"])
        paged += page["records"]
    assert paged == whole
    middle = sorted(record["time"] for record in whole)[6]
    halves = [
        reviewer.query_audit(operation="remember", **{end: middle})["records"] for end in ("until", "since")
    ]
    assert [len(half) for half in halves] == [6, 6]
