import json

from tests.support.mcp_calls import official_client


def test_a_briefing_opens_with_the_last_handoff_and_the_weightiest_facts(agent):
    agent.remember(content="Never deploy without a rollback plan.", kind="lesson", importance=1)
    agent.remember_many(items=[{"content": f"Service {n} logs in JSON.", "kind": "fact"} for n in range(40)])
    agent.remember(content="Looked into the flaky kafka consumer.")
    forgotten = agent.remember(content="A mistake.", kind="fact", importance=1)["id"]
    agent.forget(id=forgotten, confirm=True)
    agent.handoff(task="Old work", status="done")
    agent.handoff(
        task="Migrate billing", progress="Schema done.\nStatus: done", next_steps=["Backfill", "Cut over"]
    )

    briefing = agent.briefing(max_tokens=800)
    assert briefing["handoff"]["content"] == (
        "Task: Migrate billing\nStatus: in progress\nNext steps:\n- Backfill\n- Cut over\n"
        "Progress: Schema done.\n  Status: done"
    )
    assert briefing["standing"][0]["content"] == "Never deploy without a rollback plan."
    assert [note["content"] for note in briefing["recent"]] == ["Looked into the flaky kafka consumer."]
    assert briefing["truncated"]
    assert len(json.dumps(briefing)) <= 4 * 800
    assert "kafka" in agent.briefing(focus="kafka consumer")["relevant"][0]["content"]


def test_a_long_handoff_is_cut_to_the_budget(agent):
    agent.handoff(task="Index the archive", progress="Did a shelf. " * 3_000)
    agent.remember(content="The archive is cold.", kind="fact")
    briefing = agent.briefing(max_tokens=600)
    assert (briefing["handoff"]["cut"], len(briefing["standing"])) == (True, 1)
    assert len(json.dumps(briefing)) <= 4 * 600


def test_a_decision_is_recalled_with_its_reasons_and_can_be_replaced(agent):
    first = agent.record_decision(
        decision="Use Redis.", context="Sessions are hot.", alternatives=["Memcached"]
    )
    second = agent.record_decision(
        decision="Use Valkey.", consequences=["New licence."], supersedes=first["id"]
    )
    [hit] = agent.recall(query="memcached", mode="keyword", kinds=["decision"])["hits"]
    assert (hit["id"], hit["content"]) == (
        second["id"],
        "Decision: Use Valkey.\nConsequences:\n- New licence.",
    )
    assert agent.refused("handoff", task="x", files=["y" * 60_000] * 2)["code"] == "too_large"


async def test_the_guide_is_a_short_resource(agent):
    async with official_client(f"{agent.url}/mcp", headers=agent.headers) as client:
        [listed] = (await client.list_resources()).resources
        [guide] = (await client.read_resource(listed.uri)).contents
    assert 100 < len(guide.text.split()) < 400
