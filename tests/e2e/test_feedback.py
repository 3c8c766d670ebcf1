import pytest

ROOM = {"rooms": ["ops"], "default_space": "room:ops"}
QUERY = "how do I fix a stuck deploy?"


@pytest.fixture
def member(fleet):
    agent = fleet.agent(**ROOM)
    answers = [
        "To fix a stuck deploy, restart the runner.",
        "To fix a stuck deploy, clear the runner's lock.",
    ]
    agent.remember_many(items=[{"content": text} for text in (*answers, "Lunch orders close at eleven.")])
    return agent


def ranked(agent):
    return [hit["id"] for hit in agent.current(query=QUERY)["hits"]]


def test_feedback_counts_once_and_only_for_what_this_caller_was_served(fleet, member):
    colleague = fleet.agent(member.tenant, **ROOM)
    _, unserved, _ = ranked(member)
    recalled = member.recall(query=QUERY, limit=1)
    given = {"recall_id": recalled["recall_id"], "ids": [recalled["hits"][0]["id"], unserved], "outcome": 1}
    assert [member.feedback(**given)["applied"] for _ in range(2)] == [1, 0]
    assert colleague.refused("feedback", **given)["code"] == "invalid"
    for forged in ("", "é", "0" + given["recall_id"], given["recall_id"][:-3]):
        assert member.refused("feedback", **given | {"recall_id": forged})["code"] == "invalid"
