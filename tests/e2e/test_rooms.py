import pytest

from tests.support.agents import Agent

ROOM = "room:eng"


@pytest.fixture
def guest(fleet, agent):
    assert agent.create_room(name="eng")["space"] == ROOM
    return fleet.agent(agent.tenant)


def shared(agent):
    return [hit["content"] for hit in agent.recall(query="release", spaces=[ROOM])["hits"]]


def delegated(agent, **arguments):
    return Agent(agent.url, agent.tenant, agent.principal, agent.delegate_key(**arguments)["key"])


def test_a_code_lets_one_principal_in_and_removal_holds_at_once(fleet, agent, guest):
    memory = agent.remember(content="We release on Tuesdays.", space=ROOM)["id"]
    assert guest.refused("recall", query="release", spaces=[ROOM])["code"] == "not_found"
    assert guest.refused("create_room", name="eng")["code"] == "conflict"
    code = agent.invite(space=ROOM)["code"]
    assert fleet.agent().refused("join_room", code=code)["code"] == "not_found"
    assert guest.join_room(code=code) == {"space": ROOM, "access": "write"}
    assert fleet.agent(agent.tenant).refused("join_room", code=code)["code"] == "not_found"
    assert shared(guest) == ["We release on Tuesdays."]
    assert guest.whoami()["spaces"] == [{"name": ROOM, "count": 1}]
    assert {each["principal"] for each in guest.list_members(space=ROOM)["members"]} == {
        agent.principal,
        guest.principal,
    }
    assert guest.refused("invite", space=ROOM)["code"] == "forbidden"
    assert guest.refused("forget", id=memory, confirm=True)["code"] == "forbidden"
    assert guest.refused("revise", id=memory, content="Mondays.")["code"] == "forbidden"
    assert agent.refused("forget", id=memory, mode="reject", confirm=True)["code"] == "forbidden"
    agent.remove_member(space=ROOM, principal=guest.principal)
    assert guest.refused("get_memory", id=memory)["code"] == "not_found"
    assert guest.refused("join_room", code=code)["code"] == "not_found"
    assert guest.list_rooms()["rooms"] == []


def test_read_access_does_not_write_and_a_code_expires(agent, guest):
    brief = agent.invite(space=ROOM, expires_in_days=1e-8)["code"]
    guest.join_room(code=agent.invite(space=ROOM, access="read")["code"])
    assert guest.refused("join_room", code=brief)["code"] == "not_found"
    assert guest.refused("remember", content="Mine.", space=ROOM)["code"] == "forbidden"
    guest.leave_room(space=ROOM)
    assert guest.refused("list_memories", space=ROOM)["code"] == "not_found"


def test_keys_grant_a_room_to_a_fleet_until_a_member_is_removed(fleet, agent):
    one, two = (fleet.agent(agent.tenant, rooms=[name], default_space=ROOM) for name in ("eng", ROOM))
    one.remember(content="We release on Tuesdays.")
    assert shared(two) == ["We release on Tuesdays."]
    assert agent.refused("create_room", name="eng")["code"] == "conflict"
    admin = fleet.agent(agent.tenant, role="admin")
    assert admin.refused("list_memories", space=ROOM)["code"] == "not_found"
    assert [room["space"] for room in admin.list_rooms(all=True)["rooms"]] == [ROOM]
    admin.remove_member(space=ROOM, principal=two.principal)
    assert two.refused("recall", query="release")["code"] == "not_found"


def test_a_key_says_who_got_to_a_granted_room_first(fleet, agent):
    agent.create_room(name="eng")
    admin = fleet.agent(agent.tenant, role="admin")
    made = admin.create_key(principal="builder", role="writer", rooms=["eng", "new"])
    assert made["room_managers"] == {ROOM: agent.principal}


def test_a_promotion_goes_through_review_where_the_room_asks(fleet, agent):
    agent.create_room(name="eng", review=True)
    reviewer = fleet.agent(agent.tenant, role="reviewer", rooms=["eng"])
    private = agent.remember(content="We release on Tuesdays.", tags=["process"])["id"]
    copy = agent.promote(id=private, space=ROOM)
    assert (copy["trust"], shared(reviewer)) == ("quarantined", [])
    reviewer.review(id=copy["id"], verdict="approve")
    agent.forget(id=private, confirm=True)
    [hit] = reviewer.recall(query="release", spaces=[ROOM])["hits"]
    assert (hit["tags"], hit["author"], hit["sources"]) == (["process"], agent.principal, [])
    agent.forget(id=private, mode="erase", confirm=True)
    assert shared(reviewer) == []


def test_a_delegated_key_is_narrower_and_dies_with_its_parent(fleet, agent, guest):
    secret = agent.remember(content="Private.")["id"]
    child = delegated(agent, role="writer", spaces=[ROOM])
    grandchild, sibling = delegated(child), delegated(agent)
    child.remember(content="We release on Tuesdays.")
    assert shared(grandchild) == ["We release on Tuesdays."]
    assert [space["name"] for space in grandchild.whoami()["spaces"]] == [ROOM]
    assert child.refused("get_memory", id=secret)["code"] == "not_found"
    assert child.refused("delegate_key", spaces=["default"])["code"] == "not_found"
    assert child.refused("invite", space=ROOM)["code"] == "forbidden"
    assert grandchild.refused("delegate_key", role="writer")["code"] == "forbidden"
    assert child.refused("revoke_delegated_key", key_id=agent.key_id)["code"] == "not_found"
    agent.revoke_delegated_key(key_id=sibling.key_id)
    assert sibling.refused("whoami")["status"] == 401
    admin = fleet.agent(agent.tenant, role="admin")
    keys = {key["key_id"]: key for key in admin.list_keys()["keys"]}
    assert keys[grandchild.key_id]["expires_at"] == keys[child.key_id]["expires_at"]
    admin.revoke_key(key_id=agent.key_id)
    assert grandchild.refused("whoami")["status"] == 401


def test_a_revision_does_not_cross_a_rooms_wall(agent, guest):
    inside, outside = (
        agent.remember(content="We release weekly.", space=space)["id"] for space in (ROOM, "notes")
    )
    for old, space in ((inside, "notes"), (outside, ROOM)):
        assert agent.refused("remember", content="Daily.", space=space, supersedes=old)["code"] == "invalid"
    assert shared(agent) == ["We release weekly."]


def test_a_code_from_before_a_removal_does_not_undo_it(agent, guest):
    first, spare, last = (agent.invite(space=ROOM)["code"] for _ in range(3))
    guest.join_room(code=first)
    guest.leave_room(space=ROOM)
    guest.join_room(code=spare)
    agent.remove_member(space=ROOM, principal=guest.principal)
    assert guest.refused("join_room", code=last)["code"] == "not_found"
    assert guest.join_room(code=agent.invite(space=ROOM)["code"])["access"] == "write"
