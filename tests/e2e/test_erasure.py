import secrets

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fleetmem_contracts.audit.receipts import Receipt
from tests.support.disk import files_holding
from tests.support.installation import wait_until


@pytest.fixture
def admin(fleet, agent):
    return fleet.agent(agent.tenant, role="admin")


@pytest.fixture
def word():
    return f"quillfern{secrets.token_hex(4)}"


def finished(agent, started):
    def done():
        progress = agent.get_erasure(erasure_id=started["erasure_id"])
        return progress["status"] == "erased" and progress

    return wait_until(done, 120, "the erasure")


def test_an_erased_memory_and_all_derived_from_it_leave_every_store(fleet, agent, admin, word):
    given = {"content": f"Project codename is {word}.", "tags": [word], "about": word, "idempotency_key": "k"}
    memory = agent.remember(**given)["id"]
    derived = agent.remember(content=f"Say {word} only inside.", sources=[memory])["id"]
    agent.forget(id=memory, confirm=True, reason=f"{word} leaked")
    agent.restore(id=memory)
    kept = agent.remember(content="The project ships in May.")["id"]
    assert files_holding(fleet.data, word)

    started = agent.forget(id=memory, mode="erase", confirm=True)
    assert started["status"] == "erasing"
    assert [hit["id"] for hit in agent.recall(query=f"project {word}")["hits"]] == [kept]
    assert word not in str([agent.get_memory(id=each, history=True) for each in (memory, derived)])
    assert agent.refused("remember", content=f"Late: {word}", sources=[memory])["code"] == "conflict"
    assert agent.remember(**given)["status"] == "duplicate"
    assert agent.refused("restore", id=memory)["code"] == "conflict"

    progress = finished(agent, started)
    assert [agent.get_memory(id=each)["status"] for each in (memory, derived)] == ["erased", "erased"]
    receipt, key = (
        Receipt(**progress["receipt"]),
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(progress["public_key"])),
    )
    assert (receipt.memories, receipt.derived, receipt.is_signed_by(key)) == (1, 1, True)
    assert not receipt.model_copy(update={"memories": 2}).is_signed_by(key)
    assert admin.verify_audit()["ok"]
    assert files_holding(fleet.data, word) == []


def test_text_can_be_written_again_on_purpose_and_a_late_erase_leaves_it(agent):
    memory = agent.remember(content="Written twice.")["id"]
    started = agent.forget(id=memory, mode="erase", confirm=True, idempotency_key="e")
    assert agent.remember(content="Written twice.")["status"] == "stored"
    finished(agent, started)
    assert agent.forget(id=memory, mode="erase", confirm=True, idempotency_key="e")["status"] == "active"
    assert [hit["id"] for hit in agent.recall(query="twice")["hits"]] == [memory]


def test_erasing_by_about_covers_every_space_and_state_and_no_one_else(fleet, agent, admin):
    colleague = fleet.agent(agent.tenant)
    items = [{"content": f"Fact {n}.", "about": "u-a" if n < 40 else "u-b"} for n in range(43)]
    first, second, *_ = (each["id"] for each in agent.remember_many(items=items)["results"])
    agent.revise(id=first, content="Fact zero.")
    agent.forget(id=second, confirm=True)
    colleague.remember(content="Another fact.", about="u-a", space="notes")
    assert agent.refused("erase_memories", about="u-a", confirm=True)["code"] == "forbidden"
    assert admin.refused("erase_memories", confirm=True)["code"] == "invalid"
    assert admin.refused("erase_memories", about="u-a")["code"] == "confirm_required"
    assert admin.erase_memories(about="u-a", dry_run=True) == {
        "erasure_id": None,
        "memories": 42,
        "derived": 0,
    }
    assert colleague.list_memories(space="notes")["memories"]

    started = admin.erase_memories(about="u-a", confirm=True)
    assert [each["about"] for each in agent.list_memories(include_past=True)["memories"]] == ["u-b"] * 3
    assert colleague.refused("get_erasure", erasure_id=started["erasure_id"])["code"] == "not_found"
    assert finished(admin, started)["receipt"]["memories"] == 42
    assert admin.verify_audit()["ok"]


def test_a_space_goes_with_its_name_and_a_tenant_goes_whole(fleet, agent, admin, word):
    stranger = fleet.agent()
    for each in (agent, stranger):
        each.remember(content="Kept for now.")
    agent.remember(content="Client notes.", space=word)
    finished(agent, agent.erase_memories(space=word, confirm=True))
    assert agent.whoami()["spaces"] == [{"name": "default", "count": 1}]
    assert files_holding(fleet.data, word) == []

    assert admin.refused("erase_memories", tenant=stranger.tenant, confirm=True)["code"] == "forbidden"
    assert finished(admin, admin.erase_memories(tenant=agent.tenant, confirm=True))["memories"] == 1
    assert (agent.whoami()["spaces"], len(stranger.list_memories()["memories"])) == ([], 1)
    agent.remember(content="A fresh start.")
    assert agent.whoami()["spaces"] == [{"name": "default", "count": 1}]
    assert admin.verify_audit()["ok"]
