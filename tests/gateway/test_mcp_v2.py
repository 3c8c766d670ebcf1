"""`/mcp/v2`: the same tools, shaped for a model."""

import json

import jsonschema
import pytest

from fleetmem_contracts.operations import registry
from tests.support.mcp_calls import V2, compact, official_client, result_of, send, tools

ROOM = "room:platform"
EVERY_TOOLSET = "?toolsets=" + ",".join({operation.toolset for operation in registry().values()})


def sent(answer):
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":"))


def overhead(answer):
    return len(
        sent(answer | {"hits": [hit | {"content": "", "later": None} for hit in answer["hits"]]})
    ) - len(',"later":null') * len(answer["hits"])


@pytest.fixture
def member(fleet):
    return fleet.agent(rooms=["platform"])


def stock(agent, count, **fields):
    items = [
        {"content": f"Service kestrel-{n} listens on port {8000 + 37 * n}.", **fields} for n in range(count)
    ]
    agent.remember_many(items=items)
    agent.current(query="kestrel", include_rooms=True)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_the_official_client_finds_a_rooms_memory_and_reports_on_it(member, mode):
    mine = member.remember(content="My kestrel notes are in the wiki.")["id"]
    ours = member.remember(content="Kestrel deploys on Tuesdays.", space=ROOM, kind="decision")["id"]
    async with official_client(member.url + V2, mode, headers=member.headers) as client:
        await client.list_tools()
        result = await client.call_tool("recall", {"query": "kestrel"})
        found = result.structured_content
        report = {"recall_id": found["recall_id"], "ids": [ours], "outcome": 1}
        assert (await client.call_tool("feedback", report)).structured_content == {"applied": 1}
    assert json.loads(result.content[0].text) == found
    hits = {hit["id"]: hit for hit in found["hits"]}
    assert hits[mine].keys() - {"weak"} == {"id", "content", "author", "occurred_at"}
    assert (hits[ours]["space"], hits[ours]["kind"]) == (ROOM, "decision")
    assert not found.keys() & {"degraded", "withheld", "truncated", "governance"}


def test_mcp_keeps_its_defaults_and_its_shapes(member):
    member.remember(content="Kestrel deploys on Tuesdays.", space=ROOM)
    found = compact(member, "recall", "/mcp", query="kestrel")
    assert (found["hits"], found["degraded"], found["governance"]) == ([], [], None)
    for path, rooms in (("/mcp", False), (V2, True)):
        arguments = tools(member, path)["recall"]["inputSchema"]["properties"]
        assert (arguments["include_rooms"]["default"], arguments["include_weak"]["default"]) == (
            rooms,
            not rooms,
        )
    assert compact(member, "recall", query="kestrel", include_rooms=None)["hits"]
    assert compact(member, "recall", query="kestrel", include_rooms=False)["hits"] == []


def test_a_hit_keeps_what_it_is_judged_by(fleet, agent):
    long = agent.remember(content="Kestrel runs on Postgres 14. " * 200)["id"]
    other = agent.remember(content="Kestrel runs on MySQL.")["id"]
    agent.link(id=other, relation="contradicts", target=long)
    fleet.agent(agent.tenant, role="reviewer").review(id=other, verdict="approve")
    hits = {hit["id"]: hit for hit in compact(agent, "recall", query="kestrel", max_tokens=400)["hits"]}
    assert (hits[long]["cut"], hits[long]["contradicted_by"]) == (True, [other])
    assert hits[other]["trust"] == "verified"
    assert all(hit["weak"] for hit in compact(agent, "recall", query="a recipe for plum jam")["hits"])
    assert {"score", "matched_by"} <= compact(agent, "recall", query="kestrel", explain=True)["hits"][
        0
    ].keys()
    agent.forget(id=other, confirm=True)
    assert compact(agent, "get_memory", id=other)["status"] == "retracted"


@pytest.mark.parametrize("limit", [1, 10, 40])
def test_a_recall_keeps_to_its_size_and_names_the_details_that_it_left_out(member, limit):
    stock(member, 40, space=ROOM, kind="fact", tags=["ports"], metadata={"note": "x" * 400}, session="run-17")
    found = compact(
        member, "recall", query="which port does a kestrel service listen on?", limit=limit, include_weak=True
    )
    assert found["hits"]
    assert overhead(found) <= 400 + 170 * len(found["hits"])
    assert "metadata" in found["left_out"]
    for name in ("kind", "tags", "metadata", "session"):
        assert {name in hit for hit in found["hits"]} == {name not in found["left_out"]}


def test_a_long_subject_is_left_out_only_where_the_reader_knows_it(member):
    subject = "customer-6f1c2a9e-41d7-4b0a-9c55-0e8d3b7a12f4"
    stock(member, 10, space=ROOM, about=subject)
    asked = {"query": "which port does a kestrel service listen on?", "include_weak": True}
    found = compact(member, "recall", about=subject, **asked)
    assert (len(found["hits"]), found["left_out"]) == (10, ["about"])
    assert overhead(found) <= 400 + 170 * 10
    assert {hit["about"] for hit in compact(member, "recall", **asked)["hits"]} == {subject}


def test_many_contradictions_do_not_take_a_recall_past_its_size(agent):
    disputed = agent.remember(content="The harbour closes at noon.")["id"]
    for each in agent.remember_many(items=[{"content": f"Objection {n}"} for n in range(10)])["results"]:
        agent.link(id=each["id"], relation="contradicts", target=disputed)
    found = compact(agent, "recall", query="harbour", mode="keyword")
    assert overhead(found) <= 400 + 170
    assert (found["left_out"], len(found["hits"][0]["later"])) == (["contradicted_by"], 2)


def test_max_tokens_counts_what_is_sent_and_the_audit_names_what_was_served(fleet, member):
    stock(member, 20)
    asked = {"query": "kestrel port", "max_tokens": 500, "limit": 20, "include_weak": True}
    whole, found = member.recall(**asked), compact(member, "recall", **asked)
    assert len(found["hits"]) >= 2 * len(whole["hits"])
    assert found["truncated"]
    assert 400 * 3 < len(sent(found)) <= 500 * 4
    request = found["recall_id"].partition(".")[0]
    [record] = fleet.agent(member.tenant, role="reviewer").query_audit(request_id=request)["records"]
    assert record["memories"] == [hit["id"] for hit in found["hits"]]
    [best] = compact(member, "recall", **asked | {"max_tokens": 30})["hits"]
    assert best["content"] == found["hits"][0]["content"]
    briefed = compact(member, "briefing", max_tokens=600)
    assert len(briefed["recent"]) > len(member.briefing(max_tokens=600)["recent"])
    assert len(sent(briefed)) <= 600 * 4


def test_invisible_characters_are_escaped_in_both_forms(agent):
    stored = agent.remember(content="Plum\u2028jam\u200b is\nred.", metadata={"a\u2060": ["b\x1b"]})["id"]
    whole = agent.get_memory(id=stored)["content"]
    assert not whole.replace("\n", "").isprintable()
    found = compact(agent, "get_memory", id=stored)
    assert found["content"] == whole.replace("\u2028", "\\u2028").replace("\u200b", "\\u200b")
    assert found["metadata"] == {"a\\u2060": ["b\\u001b"]}


def test_strict_schemas_admit_null_for_each_optional_argument_and_no_other(fleet, agent):
    def check(plain, strict):
        for name, each in plain.get("properties", {}).items():
            if name not in strict["properties"]:
                assert each["additionalProperties"], name
                continue
            admits = jsonschema.Draft202012Validator(strict["properties"][name]).is_valid(None)
            assert admits == (name not in plain.get("required", ())), name
            assert isinstance(each["type"], str)
            check(each, strict["properties"][name])
        if "items" in plain:
            check(plain["items"], strict["items"])

    operator = fleet.agent(role="operator")
    plain, strict = (tools(operator, V2 + EVERY_TOOLSET + end) for end in ("", "&schemas=strict"))
    assert set(strict) == set(registry())
    for name in strict:
        check(plain[name]["inputSchema"], strict[name]["inputSchema"])
    for name, given in (("remember", {"content": "Plum jam."}), ("recall", {"query": "plum"})):
        assert compact(agent, name, **dict.fromkeys(strict[name]["inputSchema"]["properties"]) | given)
    assert send(agent, "tools/list", path=f"{V2}?schemas=loose").status_code == 400


def test_the_url_may_choose_the_default_space_but_gives_no_reach(member):
    here = f"{V2}?space=heron"
    stored = compact(member, "remember", here, content="Heron builds with Bazel.")["id"]
    member.remember(content="Heron deploys on Tuesdays.", space=ROOM)
    member.remember(content="Heron is my favourite bird.")
    assert (
        member.get_memory(id=stored)["space"] == compact(member, "whoami", here)["default_space"] == "heron"
    )
    assert {hit.get("space") for hit in compact(member, "recall", here, query="heron")["hits"]} == {
        None,
        ROOM,
    }
    for space, code in (
        ("room:other", "not_found"),
        ("x" * 201, "too_large"),
        ("ghp_" + "aB3dE6gH9" * 4, "invalid"),
    ):
        call = {"name": "remember", "arguments": {"content": "Plum."}}
        refused = result_of(send(member, "tools/call", call, path=f"{V2}?space={space}"))
        assert json.loads(refused["content"][0]["text"])["code"] == code


@pytest.mark.parametrize("endpoint", ["/mcp", V2])
def test_the_connector_toolset_searches_and_fetches(fleet, member, endpoint):
    path = f"{endpoint}?toolsets=connector"
    assert set(tools(member, path)) == {"search", "fetch"}
    assert compact(member, "search", path, query="kestrel")["results"] == []
    text = "Kestrel's runbook\nRestart the pool first."
    stored = member.remember(content=text, space=ROOM)["id"]
    [found] = compact(member, "search", path, query="kestrel")["results"]
    fetched = compact(member, "fetch", path, id=found["id"])
    for each in (found, fetched):
        assert (each["id"], each["title"], each["text"]) == (stored, "Kestrel's runbook", text)
        assert each["url"].startswith("http")
        assert each["url"].endswith(f"/console/memory?id={stored}")
        assert each["metadata"]["space"] == ROOM
    audit = fleet.agent(member.tenant, role="reviewer").query_audit(operation="search", memory=stored)
    assert len(audit["records"]) == 1
    member.forget(id=stored, confirm=True)
    gone = compact(member, "fetch", path, id=stored)
    assert (gone["text"], gone["metadata"]["withheld"]) == ("", "forgotten")


def test_the_guard_covers_the_path(agent):
    assert send(agent, "tools/list", path=V2, headers={"Authorization": ""}).status_code == 401
    assert (
        send(agent, "tools/list", path=V2, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    )
    assert send(agent, "tools/list", path=f"{V2}/").status_code == 200
