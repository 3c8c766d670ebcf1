from datetime import UTC, datetime, timedelta


def recalled(agent, query, **arguments):
    return [hit["content"] for hit in agent.recall(query=query, mode="keyword", **arguments)["hits"]]


def now():
    return datetime.now(UTC).isoformat()


def test_a_memory_has_two_clocks(agent):
    old = agent.remember(content="Billing runs on Postgres 14.", valid_from="2026-01-01T00:00:00Z")["id"]
    before_revision = now()
    agent.revise(id=old, content="Billing runs on Postgres 17.", valid_from="2026-06-01T00:00:00Z")
    assert recalled(agent, "billing") == ["Billing runs on Postgres 17."]
    assert recalled(agent, "billing", as_of="2026-03-01") == ["Billing runs on Postgres 14."]
    assert recalled(agent, "billing", as_of="2026-07-01") == ["Billing runs on Postgres 17."]
    assert recalled(agent, "billing", as_of="2026-07-01", known_at=before_revision) == [
        "Billing runs on Postgres 14."
    ]
    assert recalled(agent, "billing", as_of="2025-12-01") == []
    assert [each["id"] for each in agent.list_memories(as_of="2026-03-01")["memories"]] == [old]


def test_superseded_text_leads_to_its_successor(agent):
    first = agent.remember(content="Jobs run on Jenkins.")["id"]
    second = agent.revise(id=first, content="Jobs run on Drone.")["id"]
    agent.revise(id=second, content="Pipelines use Buildkite.")
    assert recalled(agent, "Jenkins") == ["Pipelines use Buildkite."]
    assert agent.get_memory(id=first)["content"] == "Jobs run on Jenkins."


def test_text_that_returns_gets_a_new_interval(agent):
    first = agent.remember(content="The region is north.", valid_from="2026-01-01")["id"]
    second = agent.revise(id=first, content="The region is south.", valid_from="2026-02-01")["id"]
    assert agent.revise(id=second, content="The region is north.", valid_from="2026-03-01")["id"] == first
    answers = [recalled(agent, "region", as_of=f"2026-0{month}-15") for month in (1, 2, 3)]
    assert answers == [["The region is north."], ["The region is south."], ["The region is north."]]
    assert recalled(agent, "region") == ["The region is north."]


def test_a_correction_from_a_future_date_waits_for_it(agent):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    old = agent.remember(content="The limit is 5.")["id"]
    agent.revise(id=old, content="The limit is 9.", valid_from=tomorrow.isoformat())
    assert recalled(agent, "limit") == ["The limit is 5."]
    assert recalled(agent, "limit", as_of=tomorrow.isoformat()) == ["The limit is 9."]


def test_an_expired_memory_is_history(agent):
    given = {"content": "The freeze is on.", "occurred_at": "2026-01-01", "expires_at": "2026-01-08"}
    memory = agent.remember(**given)["id"]
    assert agent.remember(**given)["status"] == "duplicate"
    assert recalled(agent, "freeze") == []
    assert agent.list_memories()["memories"] == []
    [past] = agent.list_memories(include_past=True)["memories"]
    assert (past["id"], past["status"], past["content"]) == (memory, "expired", "The freeze is on.")


def test_the_past_does_not_bring_back_what_was_forgotten(agent):
    memory = agent.remember(content="The code word is heron.")["id"]
    then = now()
    agent.forget(id=memory, confirm=True)
    assert recalled(agent, "heron", as_of=then, known_at=then) == []
    assert agent.list_memories(include_past=True, known_at=then)["memories"] == []
