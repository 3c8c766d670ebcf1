import pytest

from tests.support.agents import Agent, unique
from tests.support.disk import files_holding
from tests.support.installation import wait_until

PAST, FUTURE = "2020-01-01T00:00:00Z", "2120-01-01T00:00:00Z"


@pytest.fixture
def admin(fleet):
    return fleet.agent(role="admin")


def ticket(agent, **arguments):
    labels = {"tags": ["open"], "metadata": {"state": "open", "n": 1}}
    return agent.remember(content="The printer jams.", **labels | arguments)["id"]


def found(agent, space="default", **filters):
    """By a listing, which both arms must agree with."""
    listed = [each["id"] for each in agent.list_memories(space=space, **filters)["memories"]]
    for mode in ("keyword", "vector"):
        hits = agent.current(query="printer", mode=mode, spaces=[space], **filters)["hits"]
        assert [each["id"] for each in hits] == listed, mode
    return listed


def test_an_update_keeps_the_id_and_what_is_omitted_and_is_in_the_history(agent):
    memory = ticket(agent, importance=0.2)
    then = agent.get_memory(id=memory)["recorded_at"]
    updated = agent.update_memory(id=memory, metadata={"state": "closed"}, reason="Mended.")
    assert (updated["id"], updated["content"]) == (memory, "The printer jams.")
    assert (updated["tags"], updated["metadata"], updated["importance"]) == (
        ["open"],
        {"state": "closed"},
        0.2,
    )
    for _ in range(2):
        agent.update_memory(id=memory, tags=[], importance=0)
    agent.forget(id=memory, confirm=True)
    agent.restore(id=memory)
    assert found(agent, where={"state": "closed"}) == [memory]
    assert found(agent, where={"state": "open"}) == found(agent, tags=["open"]) == []
    assert found(agent, where={"state": "open"}, tags=["open"], known_at=then) == [memory]
    assert found(agent, where={"state": "closed"}, known_at=then) == []
    history = agent.get_memory(id=memory, history=True)["history"]
    assert [(each["event"], each["changed"], each["reason"]) for each in history[1:4]] == [
        ("updated", ["metadata"], "Mended."),
        ("updated", ["tags", "importance"], None),
        ("retracted", [], None),
    ]
    successor = agent.revise(id=memory, content="The printer is new.")["id"]
    assert agent.get_memory(id=successor)["metadata"] == {"state": "closed"}
    assert agent.refused("update_memory", id=memory, importance=1)["code"] == "conflict"


def test_a_turn_keeps_its_role_and_an_import_its_provenance(agent):
    kept = {"role": "user", "fleetmem_import": {"author": "ada"}}
    memory = ticket(agent, kind="message", metadata=kept | {"n": 1})
    assert agent.update_memory(id=memory, metadata={})["metadata"] == kept


def test_an_expiry_is_set_moved_and_taken_away(agent):
    memory = ticket(agent)
    assert agent.update_memory(id=memory, expires_at=PAST)["status"] == "expired"
    assert found(agent) == []
    assert agent.update_memory(id=memory, expires_at=FUTURE)["status"] == "active"
    assert found(agent) == [memory]
    assert agent.update_memory(id=memory, never_expires=True)["expires_at"] is None
    assert agent.refused("update_memory", id=memory)["code"] == "invalid"


def test_a_late_retry_does_not_undo_a_later_update(agent):
    memory = ticket(agent)
    agent.update_memory(id=memory, metadata={"n": True}, idempotency_key="first")
    assert agent.update_memory(id=memory, metadata={"n": 1})["metadata"]["n"] is not True
    agent.update_memory(id=memory, metadata={"n": 2})
    assert agent.update_memory(id=memory, metadata={"n": True}, idempotency_key="first")["metadata"] == {
        "n": 2
    }


def test_updates_count_as_bytes_and_an_erasure_takes_every_value(fleet, admin):
    values = [unique("value") for _ in range(3)]
    memory = ticket(admin, metadata={"v": values[0]})
    before = admin.get_usage()
    for value in values[1:]:
        admin.update_memory(id=memory, metadata={"v": value}, tags=[value])
    usage = admin.get_usage()
    assert (usage["memories"], usage["bytes"] > before["bytes"]) == (1, True)
    operator = Agent(fleet.url, "default", "admin", fleet.admin_key)
    operator.set_quota(tenant=admin.tenant, memories=1)
    admin.update_memory(id=memory, importance=1)
    operator.set_quota(tenant=admin.tenant, bytes=admin.get_usage()["bytes"])
    assert "quota" in admin.refused("update_memory", id=memory, tags=["more"])["detail"]
    assert all(files_holding(fleet.data, value) for value in values)
    admin.forget(id=memory, mode="erase", confirm=True)
    wait_until(lambda: admin.get_memory(id=memory)["status"] == "erased", 60, "the erasure")
    assert [files_holding(fleet.data, value) for value in values] == [[], [], []]
    assert (admin.get_usage()["memories"], admin.get_usage()["bytes"]) == (0, 0)
    assert admin.refused("update_memory", id=memory, importance=0)["code"] == "conflict"


def test_applying_a_policy_reaches_a_value_that_only_a_past_update_holds(fleet, admin):
    address, memory = f"{unique('ada')}@corp.io", ticket(admin)
    admin.update_memory(id=memory, metadata={"to": address})
    admin.update_memory(id=memory, metadata={"to": "the desk"})
    admin.set_policy(rules=[{"finding": "email", "action": "redact"}])
    [affected] = admin.apply_policy(confirm=True)["affected"]
    assert admin.get_memory(id=affected["successor"])["metadata"] == {"to": "the desk"}
    wait_until(lambda: not files_holding(fleet.data, address), 60, "the deletion")
    updated = admin.update_memory(id=affected["successor"], metadata={"to": address})
    assert (updated["metadata"], updated["redactions"]) == ({"to": "[REDACTED:email]"}, {"email": 1})


def test_a_branch_keeps_what_it_forked_and_a_merge_carries_its_own_updates(agent):
    memory = ticket(agent)
    agent.fork_space(space="default", name="draft")
    agent.update_memory(id=memory, metadata={"state": "closed"}, expires_at=PAST)
    assert found(agent, "draft", where={"state": "open"}) == [memory]
    assert found(agent, "draft", where={"state": "closed"}) == []
    own = agent.remember(content="The printer needs toner.", space="draft")["id"]
    for step in (1, 2):
        agent.update_memory(id=own, metadata={"step": step})
        assert agent.merge_branch(space="draft")["merged"] == 1
        [copy] = found(agent, where={"step": step})
    agent.update_memory(id=copy, metadata={"step": 3})
    assert agent.merge_branch(space="draft")["merged"] == 0
    assert found(agent, where={"step": 3}) == [copy]


@pytest.mark.parametrize("operation", ["revise", "correct"])
def test_a_successor_in_a_branch_takes_what_the_branch_saw_at_its_fork(agent, operation):
    memory = ticket(agent)
    agent.update_memory(id=memory, tags=["forked"], importance=0.9)
    agent.fork_space(space="default", name="draft")
    agent.update_memory(id=memory, tags=["later"], metadata={"state": "closed"}, importance=0.1)
    made = getattr(agent, operation)(id=memory, content="The printer smokes.", branch="draft")
    new = agent.get_memory(id=made["id"])
    assert (new["tags"], new["metadata"]["state"], new["importance"]) == (["forked"], "open", 0.9)


def test_a_branchs_briefing_and_profile_keep_what_was_made_to_expire_after_the_fork(agent):
    memory = ticket(agent, about="printer")
    agent.fork_space(space="default", name="draft")
    agent.update_memory(id=memory, expires_at=PAST)
    for read in (agent.briefing, agent.profile):
        assert read(about="printer")["recent"] == []
        assert [each["id"] for each in read(about="printer", spaces=["draft"])["recent"]] == [memory]


def test_an_update_is_no_way_round_authorship_review_or_quarantine(fleet, admin):
    rooms = [admin.create_room(name="open")["space"], admin.create_room(name="held", review=True)["space"]]
    ada, bob = (fleet.agent(admin.tenant) for _ in range(2))
    for room in rooms:
        for each in (ada, bob):
            each.join_room(code=admin.invite(space=room, access="write")["code"])
    plain, held = (ticket(ada, space=room) for room in rooms)
    for each in (plain, held):
        admin.review(id=each, verdict="approve")
    assert bob.refused("update_memory", id=plain, tags=["mine"])["code"] == "forbidden"
    assert ada.update_memory(id=held, importance=1)["trust"] == "verified"
    assert admin.update_memory(id=held, tags=["seen"])["trust"] == "verified"
    updated = ada.update_memory(id=held, tags=["unseen"])
    assert (updated["trust"], updated["content"], updated["tags"]) == ("quarantined", None, [])
    assert ada.update_memory(id=plain, tags=["unseen"])["trust"] == "asserted"
    since = ada.get_memory(id=plain, history=True)["history"][-2]["recorded_at"]
    admin.quarantine_principal(principal=ada.principal, since=since)
    assert bob.get_memory(id=plain)["withheld"] == "quarantined"
    assert ada.refused("update_memory", id=plain, importance=1)["code"] == "forbidden"
