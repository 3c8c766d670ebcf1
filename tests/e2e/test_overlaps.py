"""The overlap queue, and how recall orders and groups what overlaps."""

from datetime import UTC, datetime

import pytest

from tests.support.agents import unique

ROOM = "room:team"
LONG_AGO = "2020-01-01T00:00:00Z"
JITTER = (
    "Retries need jitter, or all clients hit the server together.",
    "Add random jitter to retries so that clients do not hit the server at once.",
)
PORTS = ("The metrics server listens on port 9100.", "The metrics server listens on port 9200.")


@pytest.fixture
def team(fleet):
    tenant = unique("team")
    return [
        fleet.agent(tenant, name, role, rooms=[ROOM], default_space=ROOM)
        for name, role in (("ann", "writer"), ("bob", "writer"), ("rex", "admin"))
    ]


def stored(agent, *contents, **arguments):
    items = [{"content": each, **arguments} for each in contents]
    return [each["id"] for each in agent.remember_many(items=items)["results"]]


def hits(agent, query, **arguments):
    return [(hit["content"], hit["repeats"]) for hit in agent.current(query=query, **arguments)["hits"]]


def resolve(agent, pair, verdict):
    [result] = agent.resolve_overlaps(verdicts=[{"id": pair["id"], "verdict": verdict}])["results"]
    return result.get("status") or result["error"]["code"]


def test_batches_and_imports_fill_the_queue_likeliest_first_a_page_at_a_time(team):
    ann, bob, _ = team
    stored(ann, "The caretaker waters the plants.", "The caretaker has left for good.", PORTS[0])
    stored(ann, "The metrics server is down again.", kind="message")
    bob.import_memories(items=[{"content": PORTS[1]}])
    pairs = bob.overlaps()
    assert (pairs[0]["older"]["content"], pairs[0]["newer"]["content"]) == PORTS
    assert bob.briefing()["overlaps"] == len(pairs) == 2
    first = bob.list_overlaps(limit=1)
    second = bob.list_overlaps(limit=1, cursor=first["next_cursor"])
    assert (first["overlaps"] + second["overlaps"], second["next_cursor"]) == (pairs, None)


def test_the_older_of_a_pair_is_the_one_that_occurred_first(agent):
    agent.remember(content=PORTS[1], occurred_at="2026-06-01T00:00:00Z")
    agent.remember(content=PORTS[0], occurred_at="2026-01-01T00:00:00Z")
    assert [pair["older"]["content"] for pair in agent.overlaps()] == [PORTS[0]]


def test_a_pair_never_crosses_a_space_or_two_subjects(agent):
    stored(agent, PORTS[0], about="heron")
    stored(agent, PORTS[1], about="ledger")
    stored(agent, PORTS[1], about="heron", space="other")
    assert agent.overlaps() == agent.overlaps(space="other") == []


def test_a_pair_leaves_while_either_memory_is_not_active(team):
    ann, bob, rex = team
    older, newer = stored(ann, *PORTS)
    [pair] = bob.overlaps()
    ann.forget(id=newer, confirm=True)
    assert (bob.overlaps(), resolve(bob, pair, "replaces")) == ([], "conflict")
    assert bob.current(query="metrics port")["hits"][0]["later"] == []
    ann.restore(id=newer)
    assert bob.overlaps() == [pair]
    rex.quarantine_principal(principal="ann", since=LONG_AGO)
    assert (bob.overlaps(), bob.briefing()["overlaps"]) == ([], 0)
    rex.release_principal(principal="ann")
    ann.forget(id=older, mode="erase", confirm=True)
    assert bob.overlaps() == []


def test_a_verdict_needs_write_access_and_a_bad_one_stops_no_other(team, fleet):
    ann, bob, rex = team
    stored(ann, *PORTS)
    [pair] = bob.overlaps()
    outsider = fleet.agent(ann.tenant, "dan")
    assert resolve(outsider, pair, "both") == "not_found"
    assert outsider.refused("list_overlaps", space=ROOM)["code"] == "not_found"
    outsider.join_room(code=rex.invite(space=ROOM, access="read")["code"])
    assert resolve(outsider, pair, "both") == "forbidden"
    verdicts = [{"id": "o_1", "verdict": "same"}, {"id": pair["id"], "verdict": "replaces"}]
    bad, good = bob.resolve_overlaps(verdicts=verdicts)["results"]
    assert (bad["error"]["code"], good["status"]) == ("not_found", "corrected")
    assert hits(bob, "port 9100") == [(PORTS[1], 0)]


def test_same_groups_deletes_nothing_and_can_be_undone(team):
    ann, bob, rex = team
    _, second = stored(ann, *JITTER)
    [pair] = bob.overlaps()
    assert resolve(bob, pair, "same") == "grouped"
    assert [repeats for _, repeats in hits(bob, "retries")] == [1]
    assert [note["repeats"] for note in bob.briefing()["recent"]] == [1]
    assert (len(bob.list_memories()["memories"]), bob.overlaps()) == (2, [])
    rex.review(id=second, verdict="approve")
    assert hits(bob, JITTER[0], limit=1) == [(JITTER[1], 1)]
    [settled] = bob.overlaps(memory=second)
    assert (settled["settled"]["verdict"], settled["settled"]["judge"]) == ("same", "bob")
    assert resolve(ann, pair, "open") == "open"
    assert (len(hits(bob, "retries")), bob.overlaps()) == (2, [pair])


@pytest.mark.parametrize("verdict", ["same", "both"])
def test_a_verdict_stops_counting_when_its_judge_is_quarantined(team, verdict):
    ann, bob, rex = team
    stored(ann, *JITTER)
    [pair] = ann.overlaps()
    resolve(bob, pair, verdict)
    assert ann.overlaps() == []
    assert not any(hit["later"] for hit in ann.current(query="retries")["hits"])
    rex.quarantine_principal(principal="bob", since=LONG_AGO)
    assert (len(hits(ann, "retries")), ann.overlaps()) == (2, [pair])


def test_in_a_room_under_review_every_verdict_is_a_proposal(team):
    ann, bob, rex = team
    rex.create_room(name=ROOM, corrections="review")
    stored(ann, *JITTER)
    [pair] = bob.overlaps()
    assert resolve(bob, pair, "same") == "proposed"
    assert len(hits(bob, "retries")) == 2
    assert resolve(rex, rex.review_queue()["proposals"][0], "both") == "kept"
    assert rex.review_queue()["proposals"] == rex.overlaps() == []


def test_what_differs_only_in_case_and_punctuation_is_one_hit(agent):
    stored(agent, "Team prefers tabs.", "team prefers tabs", "Team prefers tabs!", "Team prefers C++.")
    stored(agent, "Team prefers C.")
    assert len(agent.list_memories()["memories"]) == 5
    assert [repeats for _, repeats in hits(agent, "tabs")] == [2, 0, 0]
    assert not any(
        "tabs" in pair["older"]["content"] and "tabs" in pair["newer"]["content"] for pair in agent.overlaps()
    )
    assert [repeats for _, repeats in hits(agent, "tabs", limit=1)] == [2]


def test_of_one_sentence_with_two_values_the_newer_is_first_unless_the_question_tells_them_apart(team):
    ann, bob, rex = team
    older = ann.remember(content=PORTS[0], importance=1)["id"]
    bob.remember(content=PORTS[1], importance=0)

    def first(query, **arguments):
        return hits(bob, query, **arguments)[0][0]

    assert first("Which port does the metrics server use?") == first("metrics port", limit=1) == PORTS[1]
    assert first("What listens on 9100?") == PORTS[0]
    rex.review(id=older, verdict="approve")
    assert first("Which port does the metrics server use?") == PORTS[0]


def test_a_note_that_says_the_answer_has_ended_goes_first_until_a_judge_says_otherwise(team):
    ann, bob, _ = team
    old, new = (
        "The canteen serves breakfast on weekdays.",
        "The canteen has stopped serving breakfast.",
    )
    ann.remember(content=old, importance=1)
    bob.remember(content=new, importance=0)
    question = "Does the canteen serve breakfast on weekdays?"

    assert hits(bob, question) == [(new, 0), (old, 0)]
    assert resolve(bob, bob.overlaps()[0], "both") != "proposed"
    assert hits(bob, question) == [(old, 0), (new, 0)]


def test_a_correction_of_one_memory_of_a_group_is_a_later_note_of_the_others(agent):
    first, _ = (agent.remember(content=each)["id"] for each in ("Team prefers tabs.", "team prefers tabs"))
    new = agent.correct(id=first, content="Indentation is four blanks from now on.")["id"]
    [left] = [hit for hit in agent.current(query="tabs")["hits"] if hit["id"] != new]
    assert [each["id"] for each in left["later"]] == [new]


def test_a_second_later_note_is_one_that_the_first_hits_do_not_show(agent):
    notes = (
        "The staging database is backed up every night.",
        "The staging database is backed up to the archive bucket.",
        "The staging database is backed up with encryption.",
        "Staging snapshots are taken once a week.",
    )
    old, *lookalikes, new = (agent.remember(content=each)["id"] for each in notes)
    first, second, third, *_ = agent.current(query="Is the staging database backed up every night?")["hits"]
    assert (first["id"], {second["id"], third["id"]}) == (old, set(lookalikes))
    likeliest, news = (each["id"] for each in first["later"])
    assert likeliest in lookalikes
    assert news == new


def test_notes_that_repeat_each_other_take_one_place_under_later(agent):
    [old] = stored(agent, "The van is red.", occurred_at=LONG_AGO)
    for text in ("We repainted the van blue.", "we repainted the van blue"):
        agent.remember(content=text)
    [hit] = agent.current(query="red", mode="keyword")["hits"]
    assert (hit["id"], len(hit["later"])) == (old, 1)


def test_a_facts_corrected_versions_do_not_hide_its_present_one(agent):
    versions = stored(agent, *(f"The starter was fed at hour {n}." for n in range(17)))
    [present] = stored(agent, "Ben gave the sourdough starter its feed at noon.")
    for each in versions:
        agent.correct(id=each, by=present)
    agent.current(query="starter")
    assert agent.remember(content="The starter was fed at hour 30.")["similar"] == [present]
    [unlooked] = stored(agent, "The starter was fed at hour 31.")
    assert (present, unlooked) in [(pair["older"]["id"], pair["newer"]["id"]) for pair in agent.overlaps()]


@pytest.mark.parametrize("since_the_fork", ["expired", "crowded"])
def test_near_in_a_branch_has_what_a_recall_there_has(agent, since_the_fork):
    [old] = stored(agent, "Metrics are served on port 9100.", valid_from=LONG_AGO)
    agent.fork_space(space="default", name="try")
    if since_the_fork == "expired":
        agent.update_memory(id=old, expires_at=datetime.now(UTC).isoformat())
    else:
        stored(agent, *(f"The metrics server listens on port {n}." for n in range(17)))
    assert [hit["id"] for hit in agent.current(query="metrics port", spaces=["try"])["hits"]] == [old]
    assert agent.remember(content=PORTS[1], space="try")["similar"] == [old]


def test_what_a_branch_inherits_does_not_keep_its_own_memories_from_pairing(agent):
    stored(agent, *(f"The metrics server listens on port {n}." for n in range(3)))
    agent.fork_space(space="default", name="try")
    [own] = stored(agent, "The metrics server was moved to another rack.", space="try")
    agent.current(query="metrics", spaces=["try"])
    new = agent.remember(content=PORTS[1], space="try")
    assert own not in new["similar"]
    assert [(pair["older"]["id"], pair["newer"]["id"]) for pair in agent.overlaps(space="try")] == [
        (own, new["id"])
    ]


@pytest.mark.parametrize("away", ["expired", "forgotten", "quarantined"])
def test_a_memory_that_comes_back_is_paired_with_what_was_written_meanwhile(team, away):
    ann, _, rex = team
    [old] = stored(ann, PORTS[0], occurred_at=LONG_AGO)
    operations, going, coming = {
        "expired": (
            ["update_memory"] * 2,
            {"expires_at": datetime.now(UTC).isoformat()},
            {"never_expires": True},
        ),
        "forgotten": (["forget", "restore"], {"confirm": True}, {}),
        "quarantined": (["review"] * 2, {"verdict": "quarantine"}, {"verdict": "approve"}),
    }[away]
    rex.call(operations[0], id=old, **going)
    assert ann.remember(content=PORTS[1])["near"] == ann.overlaps() == []
    rex.call(operations[1], id=old, **coming)
    assert [(pair["older"]["content"], pair["newer"]["content"]) for pair in ann.overlaps()] == [PORTS]
