import base64
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from mcp import MCPError

from fleetmem_contracts.skills import signed_bytes
from tests.support import mcp_calls

DEPLOY = {"name": "deploy", "description": "How to ship a release to production."}


def current(agent, **arguments):
    return [(each["name"], each["version"]) for each in agent.list_skills(**arguments)["skills"]]


def test_every_version_is_read_as_it_was_published_and_the_newest_is_current(ana, outsider):
    documents = [
        "# Deploy\r\n\r\n  1. Tag.\n",
        "# Deploy\n\n1. Tag.\n2. 推送.",
        "# Deploy\r\n\r\n  1. Tag.\n",
    ]
    assert [ana.publish_skill(**DEPLOY, content=each)["version"] for each in documents] == [1, 2, 3]
    assert [outsider.get_skill(name="deploy", version=n)["content"] for n in (1, 2, 3)] == documents
    assert (outsider.get_skill(name="deploy")["version"], current(outsider)) == (3, [("deploy", 3)])
    assert outsider.refused("get_skill", name="deploy", version=4)["code"] == "not_found"
    assert outsider.refused("publish_skill", **DEPLOY, content="Mine now.")["code"] == "forbidden"
    assert outsider.refused("revoke_skill", name="deploy", confirm=True)["code"] == "forbidden"
    assert ana.recall(query="deploy", spaces=["default", "skills"])["hits"] == []


def test_a_search_finds_each_skill_once_by_meaning_and_a_rooms_only_for_members(ana, outsider):
    for number in range(3):
        ana.publish_skill(**DEPLOY, content=f"Tag, wait {number} minutes and push.")
    ana.publish_skill(name="triage", description="Handle a page at night.", content="Ack it.", room="ops")
    found = ana.search_skills(query="rolling out new software", limit=2)["skills"]
    assert [(each["name"], each["version"]) for each in found] == [("deploy", 3), ("triage", 1)]
    assert [each["name"] for each in outsider.search_skills(query="triage")["skills"]] == ["deploy"]
    assert outsider.refused("get_skill", name="triage", room="ops")["code"] == "not_found"


def test_a_deprecated_version_is_read_and_a_revoked_one_is_served_by_no_route(ana, bo):
    ana.publish_skill(**DEPLOY, content="Sound.")
    bad = ana.publish_skill(**DEPLOY, content="Quillfern.")["id"]
    assert ana.refused("revoke_skill", name="deploy", version=2)["code"] == "confirm_required"
    ana.revoke_skill(name="deploy", version=2, confirm=True)
    revoked = bo.get_skill(name="deploy", version=2)
    assert (revoked["status"], revoked["content"], bo.get_memory(id=bad)["content"]) == (
        "revoked",
        None,
        None,
    )
    assert ana.refused("restore", id=bad)["code"] == "forbidden"
    assert (bo.get_skill(name="deploy")["content"], current(bo)) == ("Sound.", [("deploy", 1)])
    ana.deprecate_skill(name="deploy")
    assert [bo.get_skill(name="deploy")[each] for each in ("status", "content")] == ["deprecated", "Sound."]
    assert (current(bo), current(bo, include_deprecated=True)) == ([], [("deploy", 1)])


def test_publishers_at_once_get_a_version_each_and_twins_share_one(ana):
    with ThreadPoolExecutor(6) as pool:
        made = pool.map(lambda key: ana.publish_skill(**DEPLOY, content=key, idempotency_key=key), "aabbcc")
    assert sorted(each["version"] for each in made) == [1, 1, 2, 2, 3, 3]
    assert ana.refused("publish_skill", **DEPLOY, content="Late.", version=3)["code"] == "conflict"


def test_with_a_signing_key_nothing_unsigned_gets_in_by_any_route(ana, join):
    key = Ed25519PrivateKey.generate()
    public = base64.b64encode(key.public_key().public_bytes_raw()).decode()

    def signed(version, content):
        signature = key.sign(
            signed_bytes(ana.tenant, None, "deploy", version, DEPLOY["description"], content)
        )
        return {
            **DEPLOY,
            "version": version,
            "content": content,
            "signature": base64.b64encode(signature).decode(),
        }

    ana.set_signing_key(public_key=public)
    first = ana.publish_skill(**signed(1, "Tag."))
    served = ana.get_skill(name="deploy")
    assert (served["public_key"], served["signature"]) == (public, signed(1, "Tag.")["signature"])
    for arguments in (
        {**DEPLOY, "content": "Unsigned."},
        signed(2, "Tag.") | {"content": "Altered."},
        signed(1, "Tag.") | {"version": 2},
        signed(1, "Tag.") | {"room": "ops"},
    ):
        assert ana.refused("publish_skill", **arguments)["code"] == "forbidden"
        assert mcp_calls.call(ana, "publish_skill", **arguments)["isError"]
    secret = signed(2, "Use postgres://app:Fake-pw-5521@db.example/x")
    assert ana.refused("publish_skill", **secret)["code"] == "rejected_value"
    assert ana.refused("remember", content="Swapped.", supersedes=first["id"])["code"] == "conflict"
    assert ana.refused("set_signing_key")["code"] == "forbidden"
    join("cy", "admin").set_signing_key(principal="ana")
    assert ana.publish_skill(**DEPLOY, content="Unsigned.")["signed"] is False


async def test_skills_are_mcp_resources(ana):
    room = ana.create_room(name="план &a=b")["space"]
    ana.publish_skill(**DEPLOY, content="One.")
    ana.publish_skill(**DEPLOY, content="Two.")
    ana.publish_skill(**DEPLOY, content="The room's.", room=room)
    ana.revoke_skill(name="deploy", version=2, confirm=True)
    async with mcp_calls.official_client(f"{ana.url}/mcp", headers=ana.headers) as client:
        uris = [each.uri for each in (await client.list_resources()).resources if each.name == "deploy"]
        read = [await client.read_resource(uri) for uri in (*uris, "skill://deploy?version=1")]
        assert [each.contents[0].text for each in read] == ["The room's.", "One.", "One."]
        assert (await client.list_resource_templates()).resource_templates
        for uri, cause in ("skill://deploy?version=2", "revoked"), ("skill://other", "not_found"):
            with pytest.raises(MCPError, match=cause):
                await client.read_resource(uri)
