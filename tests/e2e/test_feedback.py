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


def report(agent, outcomes):
    recall_id = agent.recall(query=QUERY)["recall_id"]
    for memory, outcome in outcomes.items():
        assert agent.feedback(recall_id=recall_id, ids=[memory], outcome=outcome)["applied"] == 1


def test_reports_swap_a_near_tie_lift_nothing_irrelevant_and_can_be_undone(fleet, member):
    first, second, lunch = ranked(member)
    for _ in range(3):
        report(member, {first: -1, second: 1, lunch: 1})
    assert ranked(member) == [second, first, lunch]
    assert (
        fleet.agent(member.tenant, role="reviewer").undo_feedback(principal=member.principal)["undone"] == 3
    )
    assert ranked(member) == [first, second, lunch]
