"""The store's guarantees, through the gateway."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from fleetmem_contracts import subjects
from fleetmem_contracts.events.keys import Key
from fleetmem_store.jetstream import JetStreamRecords
from tests.support.agents import unique
from tests.support.installation import wait_until


async def rewrite(fleet, subject, change):
    """Appends what `change` makes of the subject's last event."""
    async with fleet.nats() as client:
        log = JetStreamRecords(client, subjects.LOG)
        last = await log.last(subject)
        event = json.loads(last.data) | {"previous": str(last.seq), "nonce": unique("nonce")}
        return await log.append(subject, json.dumps(change(event)).encode(), last.seq)


async def events(fleet, pattern):
    async with fleet.nats() as client:
        return [record.data async for record in JetStreamRecords(client, subjects.LOG).scan(pattern)]


def of_a_later_version(event):
    return event | {"type": event["type"].replace(".v1", ".v9"), "data": {"shape": "unknown"}}


def receipt(agent, erasure):
    return wait_until(lambda: agent.get_erasure(erasure_id=erasure)["receipt"], 60, "the receipt")


def test_an_event_that_cannot_be_decoded_closes_its_subject_and_holds_up_nothing_else(fleet):
    admin, stranger = fleet.agent(role="admin"), fleet.agent()
    reader = fleet.agent(admin.tenant)
    damaged, whole = (admin.remember(content=f"The {each} boiler is noisy.")["id"] for each in ("old", "new"))
    admin.current(query="boiler")
    seq = asyncio.run(rewrite(fleet, subjects.memory(admin.tenant, damaged), of_a_later_version))
    asyncio.run(rewrite(fleet, Key.subject(admin.tenant, reader.key_id), of_a_later_version))

    assert f"Event {seq} of LOG, of a memory" in admin.refused("get_memory", id=damaged)["detail"]
    assert reader.refused("whoami")["code"] == "unavailable"
    recalled = admin.current(query="boiler")
    assert ([hit["id"] for hit in recalled["hits"]], recalled["withheld"]) == ([whole], {"undecodable": 1})
    assert f"Event {seq} " in admin.refused("erase_memories", about="anyone", confirm=True)["detail"]
    assert "An event cannot be decoded" in fleet.output()

    theirs = stranger.remember(content="Their boiler is quiet.")["id"]
    assert [hit["id"] for hit in stranger.current(query="boiler")["hits"]] == [theirs]
    assert receipt(stranger, stranger.forget(id=theirs, mode="erase", confirm=True)["erasure_id"])

    assert receipt(admin, admin.erase_memories(id=damaged, confirm=True)["erasure_id"])
    assert admin.inspect_memory(id=damaged)["status"] == "erased"
    assert len(asyncio.run(events(fleet, subjects.memory(admin.tenant, damaged)))) == 1


def test_a_field_from_a_later_release_survives_a_change(fleet, agent):
    subject = subjects.memory(agent.tenant, identity := agent.remember(content="Rent is due.")["id"])
    asyncio.run(rewrite(fleet, subject, lambda event: event | {"data": event["data"] | {"novelty": 7}}))
    agent.forget(id=identity, confirm=True)
    last = json.loads(asyncio.run(events(fleet, subject))[-1])["data"]
    assert (last["status"], last["novelty"]) == ("retracted", 7)


def test_an_erasure_that_races_a_revision_leaves_nothing_behind_its_receipt(fleet):
    admin = fleet.agent(role="admin")
    with ThreadPoolExecutor(2) as pool:
        for number in range(8):
            about, mark = f"customer-{number}", unique("mark")
            old = admin.remember(content=f"Lives at {number} Elm Street.", about=about, tags=[mark])["id"]
            chosen = {"about": about} if number % 2 else {"id": old}
            erasing = pool.submit(admin.erase_memories, **chosen, confirm=True)
            revised = pool.submit(
                admin.post, "revise", id=old, content=f"Lives at {number} Oak Street."
            ).result()
            receipt(admin, erasing.result()["erasure_id"])
            left = asyncio.run(events(fleet, subjects.aggregate("memory", admin.tenant, ">")))
            is_kept = revised.is_success and "id" in chosen
            assert any(mark.encode() in each for each in left) == is_kept
    assert admin.verify_audit()["problems"] == []


def test_an_erasure_takes_the_copy_that_a_lost_revision_left_and_the_audit_still_verifies(fleet):
    admin = fleet.agent(role="admin")
    old = admin.remember(content="Rent is 900.", tags=["flat-7"])["id"]
    with ThreadPoolExecutor(6) as pool:
        tries = list(pool.map(lambda n: admin.post("revise", id=old, content=f"Rent is 95{n}."), range(6)))
    [winner] = [each.json()["id"] for each in tries if each.is_success]
    receipt(admin, admin.forget(id=old, mode="erase", confirm=True)["erasure_id"])
    left = map(json.loads, asyncio.run(events(fleet, subjects.aggregate("memory", admin.tenant, ">"))))
    assert {each["data"]["id"] for each in left if each["data"]["body"]} == {winner}
    assert admin.get_memory(id=winner, history=True)["status"] == "active"
    assert admin.verify_audit()["problems"] == []


def test_a_batch_stops_when_its_key_is_revoked(fleet, agent):
    admin = fleet.agent(agent.tenant, role="admin")
    stored = agent.remember_many(items=[{"content": f"Source {number}."} for number in range(40)])["results"]
    sources = [each["id"] for each in stored]
    items = [{"content": f"Item {number}.", "sources": sources} for number in range(500)]
    with ThreadPoolExecutor(1) as pool:
        storing = pool.submit(agent.post, "remember_many", items=items)
        wait_until(lambda: admin.inspect_memory(id=sources[0])["derived"], what="the first item")
        admin.revoke_key(key_id=agent.key_id)
        assert storing.result().status_code == 401
    assert len(asyncio.run(events(fleet, subjects.aggregate("memory", agent.tenant, ">")))) < 500


def test_remember_skips_the_look_for_near_matches_when_asked_to(agent):
    agent.remember(content="The staging database is Postgres 14.")
    assert agent.remember(content="The staging database is Postgres 17.", near=False)["similar"] is None
