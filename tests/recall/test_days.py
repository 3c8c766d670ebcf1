"""Days, as `since`, `until` and a query name them."""

from datetime import UTC, datetime, time, timedelta, timezone

import pytest

APRIL_30 = {"since": "2026-04-30", "until": "2026-04-30"}


def contents(memories):
    return sorted(each["content"] for each in memories)


def test_a_date_as_a_bound_covers_that_day_at_the_offset_that_a_memory_was_written_with(fleet):
    agent = fleet.agent()
    inside = ["2026-04-30T00:00:00+14:00", "2026-04-30T15:00:00Z", "2026-04-30T23:59:59.5-12:00"]
    for when in [*inside, "2026-04-29T23:59:59-07:00", "2026-05-01T00:00:00+10:00"]:
        agent.remember(content=when, occurred_at=when)

    assert contents(agent.recall(query="2026", **APRIL_30)["hits"]) == inside
    assert contents(agent.list_memories(**APRIL_30)["memories"]) == inside
    in_sydney = agent.recall(query="2026", timezone="australia/sydney", **APRIL_30)["hits"]
    assert contents(in_sydney) == [inside[0], inside[2]]
    at_midnight = agent.list_memories(since="2026-04-30T00:00:00Z", until="2026-04-30T00:00:00Z")
    assert at_midnight["memories"] == []
    assert len(agent.list_memories(since="0001-01-01", until="9999-12-31")["memories"]) == 5


@pytest.mark.parametrize(
    "given", [{"timezone": "Mars/Olympus"}, {"timezone": "+25:00"}, {"until": "2026-02-30"}, {"until": 2026}]
)
def test_a_zone_or_a_day_that_does_not_exist_is_refused_by_name(fleet, given):
    refusal = fleet.agent().refused("recall", query="deploys", **given)
    assert (refusal["code"], refusal["detail"].split(":")[0]) == ("invalid", *given)


def believed(agent, query, **arguments):
    """Checks that they come first."""
    hits = agent.current(query=query, **arguments)["hits"]
    assert [hit["weak"] for hit in hits] == sorted(hit["weak"] for hit in hits)
    return [hit["content"] for hit in hits if not hit["weak"]]


def store(agent, notes):
    agent.remember_many(items=[{"content": text, "occurred_at": str(when)} for text, when in notes.items()])


def test_what_occurred_in_the_period_is_believed_and_what_occurred_in_another_is_weak(agent):
    now = datetime.now(UTC)
    store(
        agent,
        {
            "The event bus will be Kafka.": now - timedelta(days=7),
            "We decided last week to drop Python 3.9.": now - timedelta(days=60),
            "We decided to hire a designer.": now,
        },
    )
    assert believed(agent, "What did we decide last week?") == ["The event bus will be Kafka."]
    assert believed(agent, "What did we decide about Grafana last week?") == []


def test_a_note_of_another_time_is_believed_if_it_still_holds_or_names_the_date(agent):
    limit, launch = "The rate limit is 600 a minute.", "The launch took place on 5 March 2024."
    store(agent, {limit: "2024-01-10T10:00:00Z", launch: "2024-06-01T10:00:00Z"})
    for query in ("What is the rate limit today?", "What was the rate limit in February 2024?"):
        assert believed(agent, query)[0] == limit
    assert believed(agent, "What took place on 5 March 2024?") == [launch]


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "vector"])
def test_a_memory_s_day_is_that_of_the_offset_it_was_written_with(agent, mode):
    days = {"Deployed the billing service.": 10, "We did deploy search.": 11}
    store(agent, {text: f"2025-06-{day}T08:00:00+10:00" for text, day in days.items()})
    for text, day in days.items():
        hits = agent.current(query=f"what did we deploy on 2025-06-{day}?", mode=mode)["hits"]
        assert hits[0]["content"] == text
        assert hits[1]["weak"]


def test_the_time_zone_places_yesterday(agent):
    # Where it is about noon, so that no day ends during the test.
    now = datetime.now(UTC)
    here = timezone(timedelta(hours=12 - now.hour))
    midnight = datetime.combine(now.astimezone(here), time.min, here).astimezone(UTC)
    store(agent, {"Before.": midnight - timedelta(minutes=1), "After.": midnight + timedelta(minutes=1)})
    zone = now.astimezone(here).strftime("%z")
    assert believed(agent, "What happened yesterday?", timezone=zone) == ["Before."]
    assert believed(agent, "What happened this morning?", timezone=zone) == ["After."]


def test_a_named_day_is_searched_beyond_the_best_matches_in_a_branch_and_within_bounds(agent):
    store(agent, {f"Deploy {n}: deploy done.": "2026-01-05T12:00:00Z" for n in range(50)})
    wanted = "After a long wait for the auditors and their many questions, the billing deploy went out."
    updated = agent.remember(
        content="One more deploy, of the old kind.", occurred_at="2026-01-06T12:00:00Z", near=False
    )
    agent.update_memory(id=updated["id"], importance=0.6)
    store(agent, {wanted: "2026-06-10T12:00:00Z"})
    agent.fork_space(space="default", name="try")
    for given in ({}, {"spaces": ["try"]}, {"since": "2026-01-01"}, {"until": "2026-12-31"}):
        hits = agent.current(query="deploy on 2026-06-10", mode="keyword", limit=5, **given)["hits"]
        assert wanted in contents(hits), given
    earlier = agent.recall(query="deploy on 2026-06-10", mode="keyword", until="2026-02-01")
    assert (len(earlier["hits"]), earlier["degraded"]) == (10, [])
