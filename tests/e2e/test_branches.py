from datetime import UTC, datetime


def seen(agent, space):
    listed = sorted(each["content"] for each in agent.list_memories(space=space)["memories"])
    assert listed == sorted(
        hit["content"] for hit in agent.recall(query="rule", spaces=[space], mode="keyword")["hits"]
    )
    return listed


def rule(agent, name, **arguments):
    return agent.remember(content=f"rule {name}", **arguments)["id"]


def test_a_branch_sees_its_parent_as_it_was_but_nothing_forgotten_since(agent):
    revised, forgotten = rule(agent, "a"), rule(agent, "b")
    point = datetime.now(UTC).isoformat()
    rule(agent, "c")
    agent.fork_space(name="trial", at=point)
    agent.revise(id=revised, content="rule a2")
    rule(agent, "d", space="trial")
    agent.fork_space(name="deeper", space="trial")
    assert seen(agent, "trial") == seen(agent, "deeper") == ["rule a", "rule b", "rule d"]
    agent.forget(id=forgotten, confirm=True)
    assert seen(agent, "deeper") == ["rule a", "rule d"]
    assert seen(agent, "default") == ["rule a2", "rule c"]
    assert agent.refused("fork_space", name="trial")["code"] == "conflict"
    assert agent.refused("fork_space", name="default", space="deeper")["code"] == "invalid"


def test_changes_stay_in_the_branch_until_they_are_merged(agent):
    revised, forgotten, kept = rule(agent, "a"), rule(agent, "b"), rule(agent, "c")
    agent.fork_space(name="trial")
    successor = agent.revise(id=revised, content="rule a2", branch="trial")["id"]
    agent.forget(id=forgotten, branch="trial", confirm=True)
    added = rule(agent, "d", space="trial", occurred_at="2026-02-03T00:00:00Z")
    agent.link(id=added, relation="supports", target=successor)
    agent.link(id=added, relation="continues", target=kept)
    assert seen(agent, "default") == ["rule a", "rule b", "rule c"]
    assert seen(agent, "trial") == ["rule a2", "rule c", "rule d"]
    difference = agent.diff_branch(space="trial")
    assert [(each["id"], each["supersedes"]) for each in difference["added"]] == [
        (added, None),
        (successor, revised),
    ]
    assert difference["forgotten"] == [forgotten]

    first = agent.merge_branch(space="trial", limit=1)
    rest = agent.merge_branch(space="trial", cursor=first["next_cursor"])
    assert (first["merged"], rest["merged"], rest["next_cursor"]) == (1, 2, None)
    assert seen(agent, "default") == seen(agent, "trial") == ["rule a2", "rule c", "rule d"]
    copy = agent.list_memories()["memories"][0]
    original = agent.get_memory(id=added)
    assert (copy["occurred_at"], copy["recorded_at"]) == (original["occurred_at"], original["recorded_at"])
    assert sorted(each["content"] for each in agent.related(id=copy["id"])["memories"]) == [
        "rule a2",
        "rule c",
    ]

    agent.forget(id=copy["id"], confirm=True)
    agent.restore(id=forgotten)
    assert agent.merge_branch(space="trial")["merged"] == 0
    assert agent.drop_branch(space="trial", confirm=True)["retracted"] == 2
    assert (seen(agent, "trial"), seen(agent, "default")) == ([], ["rule a2", "rule b", "rule c"])


def test_a_merge_reports_what_the_parent_changed_meanwhile(fleet, agent):
    contested = rule(agent, "a")
    agent.fork_space(name="trial")
    in_branch = fleet.agent(agent.tenant, agent.principal, default_space="trial")
    theirs = in_branch.revise(id=contested, content="rule mine")["id"]
    agent.revise(id=contested, content="rule yours")
    [conflict] = agent.merge_branch(space="trial")["conflicts"]
    assert (conflict["id"], conflict["error"]["code"]) == (theirs, "conflict")
    assert (seen(agent, "default"), seen(agent, "trial")) == (["rule yours"], ["rule mine"])


def test_a_shared_branch_keeps_authors_and_authorises_its_parent_on_every_read(fleet, agent):
    colleague = fleet.agent(agent.tenant)
    for name in ("main", "next"):
        agent.create_room(name=name)
        colleague.join_room(code=agent.invite(space=f"room:{name}")["code"])
    rule(agent, "a", space="room:main")
    agent.fork_space(name="room:next", space="room:main")
    rule(colleague, "b", space="room:next")
    assert seen(colleague, "room:next") == ["rule a", "rule b"]
    agent.remove_member(space="room:main", principal=colleague.principal)
    assert seen(colleague, "room:next") == ["rule b"]
    assert [
        each["stage"]
        for each in colleague.recall(query="rule", spaces=["room:next"], mode="keyword")["degraded"]
    ] == ["branch"]
    assert colleague.refused("merge_branch", space="room:next")["code"] == "forbidden"
    assert colleague.refused("drop_branch", space="room:next", confirm=True)["code"] == "forbidden"
    agent.merge_branch(space="room:next")
    assert agent.list_memories(space="room:main")["memories"][0]["author"] == colleague.principal


def test_a_merge_does_not_bring_back_what_the_parent_has_forgotten_since(agent):
    agent.fork_space(name="trial")
    original = rule(agent, "a")
    rule(agent, "a", space="trial")
    assert agent.merge_branch(space="trial")["unchanged"] == 1
    agent.forget(id=original, confirm=True)
    assert agent.merge_branch(space="trial")["merged"] == 0
    assert seen(agent, "default") == []
