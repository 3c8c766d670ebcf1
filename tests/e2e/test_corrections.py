"""Agents who share a room keep it current: near matches, corrections, proposals, and undoing them."""

from types import SimpleNamespace

import pytest

from tests.support.agents import unique
from tests.support.installation import wait_until

ROOM = "room:platform"
OLD, NEW = "The staging database is Postgres 14.", "We moved staging to Postgres 17."
QUESTION = "Which database does staging use?"
LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def team(fleet):
    tenant = unique("team")
    roles = {"ann": "writer", "bob": "writer", "cat": "writer", "rex": "admin"}
    agents = {name: fleet.agent(tenant, name, role, rooms=[ROOM]) for name, role in roles.items()}
    old = agents["ann"].remember(content=OLD, space=ROOM, tags=["db"], occurred_at="2026-03-01T09:00:00Z")[
        "id"
    ]
    return SimpleNamespace(**agents, old=old)


def asked(agent, query=QUESTION, **arguments):
    return agent.current(query=query, spaces=[ROOM], **arguments)["hits"]


def texts(agent, query=QUESTION, **arguments):
    return [hit["content"] for hit in asked(agent, query, **arguments)]


def listed(agent):
    return {each["content"] for each in agent.list_memories(space=ROOM)["memories"]}


def test_remember_shows_what_it_may_replace_and_where_it_went(team):
    team.cat.remember(content="The office plants are watered by the caretaker.", space=ROOM)
    stored = team.bob.remember(content=NEW, space=ROOM)
    expected = {"id": team.old, "content": OLD, "author": "ann", "occurred_at": "2026-03-01T09:00:00Z"}
    assert (stored["near"], stored["similar"], stored["space"]) == ([expected], [team.old], ROOM)
    assert stored["degraded"] == []
    assert team.bob.remember(content=NEW, space="platform")["near"] == []
    assert team.bob.remember(content="Staging is on Postgres 18.", space=ROOM, near=False)["near"] == []

    def served():
        records = team.rex.query_audit(memory=team.old, operation="remember")["records"]
        return [each["principal"] for each in records]

    wait_until(lambda: "bob" in served(), what="the audit to name the near match")


def test_near_matches_never_cross_two_subjects_or_show_what_is_withheld(team):
    def near(text, **arguments):
        return [each["content"] for each in team.bob.remember(content=text, space=ROOM, **arguments)["near"]]

    team.rex.review(id=team.old, verdict="quarantine")
    assert near(NEW) == []
    near("Her plan is Basic.", about="customer-1")
    assert near("Her plan is Premium.", about="customer-2") == []
    assert near("Her plan is Gold.", about="customer-1") == ["Her plan is Basic."]


def test_an_unsettled_change_comes_with_the_old_fact_even_in_a_small_budget(team):
    team.bob.remember(content=NEW, space=ROOM)
    first = asked(team.cat, "staging database", max_tokens=300)[0]
    assert NEW in [first["content"], *(each["content"] for each in first["later"])]
    briefing = team.cat.briefing(spaces=[ROOM], focus="staging database")
    [note] = [each for each in briefing["relevant"] + briefing["recent"] if each["id"] == team.old]
    assert ([each["content"] for each in note["later"]], briefing["overlaps"]) == ([NEW], 1)


def test_a_newer_memory_that_contradicts_is_a_later_note(team):
    text = "Everything now runs on the managed cluster."
    new = team.bob.remember(content=text, space=ROOM, near=False)["id"]
    team.bob.link(id=new, target=team.old, relation="contradicts")
    assert [each["content"] for each in asked(team.cat)[0]["later"]] == [text]


@pytest.mark.parametrize("stored_first", [False, True])
def test_any_writer_corrects_a_teammate_and_the_history_keeps_both(team, stored_first):
    given = {"by": team.bob.remember(content=NEW, space=ROOM)["id"]} if stored_first else {"content": NEW}
    done = team.bob.correct(id=team.old, reason="Upgraded.", **given)
    assert (
        done["status"] == team.bob.correct(id=team.old, reason="Upgraded.", **given)["status"] == "corrected"
    )
    [hit] = asked(team.cat, "Postgres 14")
    assert (hit["id"], hit["author"], hit["supersedes"]) == (done["id"], "bob", team.old)
    history = team.cat.get_memory(id=team.old, history=True)["history"]
    assert [(each["event"], each["actor"]) for each in history] == [
        ("recorded", "ann"),
        ("superseded", "bob"),
    ]
    assert texts(team.cat, as_of="2026-04-01T00:00:00Z") == [OLD]
    assert (team.cat.overlaps(space=ROOM), listed(team.cat)) == ([], {NEW})
    assert team.cat.refused("correct", id=team.old, content="It is MySQL.")["code"] == "conflict"


def test_a_correction_needs_write_access_and_one_active_successor_in_the_same_space(team, fleet):
    reader = fleet.agent(team.ann.tenant, "dan")
    assert reader.refused("correct", id=team.old, content=NEW)["code"] == "not_found"
    reader.join_room(code=team.rex.invite(space=ROOM, access="read")["code"])
    assert reader.refused("correct", id=team.old, content=NEW)["code"] == "forbidden"
    private = team.bob.remember(content=NEW)["id"]
    for given in ({}, {"by": private}, {"by": team.old}, {"content": OLD}, {"by": private, "content": NEW}):
        assert team.bob.refused("correct", id=team.old, **given)["code"] == "invalid"
    new = team.bob.correct(id=team.old, content=NEW)["id"]
    assert team.ann.refused("correct", id=new, by=team.old)["code"] == "conflict"


def test_the_first_author_undoes_a_correction_and_a_bystander_cannot(team):
    team.bob.correct(id=team.old, content=NEW)
    assert team.cat.refused("restore", id=team.old)["code"] == "forbidden"
    assert team.ann.restore(id=team.old, reason="It was rolled back.")["status"] == "active"
    [hit] = asked(team.cat)
    assert (hit["content"], hit["valid_until"], hit["later"]) == (OLD, None, [])


def test_one_memory_replaces_several_and_undoing_one_leaves_the_rest(team):
    other = team.cat.remember(content="Staging still runs the old Postgres.", space=ROOM)["id"]
    new = team.bob.correct(id=team.old, content=NEW)["id"]
    team.bob.correct(id=other, by=new)
    assert texts(team.ann) == [NEW]
    team.rex.restore(id=team.old)
    assert set(texts(team.ann)) == {OLD, NEW}
    assert team.ann.overlaps(space=ROOM) == []


def test_quarantining_the_corrector_brings_back_what_it_replaced(team):
    new = team.cat.remember(content=NEW, space=ROOM)["id"]
    team.bob.correct(id=team.old, by=new)
    team.rex.quarantine_principal(principal="bob", since=LONG_AGO)
    assert set(texts(team.ann)) == listed(team.ann) == {OLD, NEW}
    assert team.ann.get_memory(id=team.old)["status"] == "active"
    assert [pair["older"]["id"] for pair in team.ann.overlaps(space=ROOM)] == [team.old]
    team.rex.release_principal(principal="bob")
    assert texts(team.ann) == [NEW]
    team.rex.quarantine_principal(principal="bob", since=LONG_AGO)
    team.ann.revise(id=team.old, content="The staging database is Postgres 15.")
    team.rex.release_principal(principal="bob")
    assert set(texts(team.ann)) == {NEW, "The staging database is Postgres 15."}


@pytest.mark.parametrize("mode", ["retract", "erase"])
def test_nobody_makes_a_teammates_memory_vanish_by_forgetting_the_correction(team, mode):
    new = team.bob.correct(id=team.old, content="Never mind the database.")["id"]
    last = team.bob.revise(id=new, content=NEW)["id"]
    team.bob.forget(id=last, mode=mode, confirm=True)
    assert texts(team.cat) == [OLD]


def verified(team):
    team.rex.review(id=team.old, verdict="approve")


def room_under_review(team):
    team.rex.create_room(name=ROOM, corrections="review")


def tenant_under_review(team):
    assert team.rex.get_policy()["corrections"] == "open"
    team.rex.set_policy(corrections="review")


@pytest.mark.parametrize("protect", [verified, room_under_review, tenant_under_review])
def test_a_protected_memory_gets_a_proposal_that_is_shown_and_reviewed(team, protect):
    protect(team)
    text = "Everything now runs on the managed cluster."
    done = team.bob.correct(id=team.old, content=text)
    assert done["status"] == "proposed"
    first = asked(team.cat)[0]
    assert (first["id"], [each["id"] for each in first["later"]]) == (team.old, [done["id"]])
    [pair] = team.rex.review_queue()["proposals"]
    assert (pair["newer"]["content"], pair["proposal"]["judge"]) == (text, "bob")
    assert (team.cat.overlaps(space=ROOM), team.ann.overlaps(space=ROOM)) == ([], [pair])
    verdicts = [{"id": pair["id"], "verdict": "replaces"}]
    assert team.cat.resolve_overlaps(verdicts=verdicts)["results"][0]["status"] == "proposed"
    if protect is verified:
        assert team.rex.review(id=done["id"], verdict="approve")["replaced"] == team.old
    else:
        assert team.ann.resolve_overlaps(verdicts=verdicts)["results"][0]["status"] == "corrected"
    assert (texts(team.cat), team.rex.review_queue()["proposals"]) == ([text], [])


def test_only_its_manager_changes_a_rooms_corrections(team):
    team.ann.create_room(name="own", corrections="review")
    assert team.bob.refused("create_room", name="own", corrections="open")["code"] == "conflict"
    team.ann.create_room(name="own", corrections="open")
    team.rex.set_policy(corrections="review")
    rooms = {room["space"]: room["corrections"] for room in team.ann.list_rooms()["rooms"]}
    assert rooms == {"room:own": "open", ROOM: "review"}


def test_a_question_about_the_past_gets_the_superseded_memory_marked_so(team):
    second = team.bob.correct(id=team.old, content="The staging database moved to MariaDB.")["id"]
    third = team.bob.correct(id=second, content="The staging database moved to CockroachDB.")["id"]
    for question, expected in {
        "Which database did staging use before CockroachDB?": second,
        "What was the staging database before MariaDB?": team.old,
        "What was the staging database originally?": team.old,
        "What was the staging database in April 2026?": team.old,
    }.items():
        first, present = asked(team.cat, question)
        assert (first["id"], first["status"], present["id"]) == (expected, "superseded", third), question
        assert [each["id"] for each in first["later"]] == [third]
    assert [hit["id"] for hit in asked(team.cat, "What must I do before I use the staging database?")] == [
        third
    ]
    team.ann.forget(id=team.old, confirm=True)
    assert OLD not in texts(team.cat, "What was the staging database originally?")


@pytest.mark.parametrize("stored_first", [False, True])
def test_a_branch_corrects_what_it_inherits_only_for_itself_until_it_is_merged(agent, stored_first):
    old = agent.remember(content=OLD)["id"]
    agent.fork_space(space="default", name="try")
    given = {"content": NEW}
    if stored_first:
        stored = agent.remember(content=NEW, space="try")
        assert stored["similar"] == [old]
        given = {"by": stored["id"]}
    agent.correct(id=old, branch="try", **given)

    def found(space):
        return [hit["content"] for hit in agent.current(query=QUESTION, spaces=[space])["hits"]]

    assert (found("try"), found("default")) == ([NEW], [OLD])
    agent.merge_branch(space="try")
    assert found("default") == [NEW]


def test_a_branchs_memory_corrects_its_near_match_there_without_the_branch_being_named(team):
    team.bob.fork_space(space=ROOM, name="try")
    stored = team.bob.remember(content=NEW, space="try")
    assert team.bob.correct(id=stored["similar"][0], by=stored["id"])["status"] == "corrected"
    assert [hit["content"] for hit in team.bob.current(query=QUESTION, spaces=["try"])["hits"]] == [NEW]
    assert [hit["content"] for hit in asked(team.cat)] == [OLD]


def test_a_duplicate_that_occurred_again_is_one_memory_that_matches_at_either_time(agent):
    text = "The nightly backup failed."
    first = agent.remember(content=text, occurred_at="2026-03-02T02:00:00Z")
    again = agent.remember(content=text, occurred_at="2026-06-09T02:00:00Z")
    assert (again["id"], again["status"], again["ignored"]) == (first["id"], "duplicate", [])

    def found(**when):
        hits = agent.current(query="backup", **when)["hits"]
        assert len(hits) == len(agent.list_memories(**when)["memories"])
        return len(hits)

    assert found() == found(since="2026-06-01") == found(until="2026-03-31") == 1
    assert found(since="2026-04-01", until="2026-05-31") == found(since="2026-07-01") == 0
    assert not agent.current(query="What failed on 2026-06-09?")["hits"][0]["weak"]
