"""What retention erases and spares, with a clock that the tests move."""

import asyncio
import json
from datetime import timedelta
from itertools import count

import pytest

from fleetmem_contracts.events.policies import Policy
from fleetmem_ingest.erasure.eraser import Eraser
from fleetmem_ingest.retention import sweeper
from fleetmem_ingest.retention.sweeper import Sweeper
from fleetmem_runtime.runtime import in_background
from fleetmem_store.holds import holding_deletes
from tests.support.in_memory import (
    _INTERRUPTION,
    TENANT,
    TRACING,
    Crash,
    Interruption,
    Process,
    World,
    caller,
)

ANN = caller("ann")


async def one_round(sweeping):
    """A turn for each tenant that is due. Returns whether any got on."""
    return any([await sweeping.advance(tenant) for tenant in await sweeping.due()])


class Tenant:
    def __init__(self, seed=0):
        self.world = World(seed)
        self.process = Process(self.world.store())

    async def call(self, operation, **arguments):
        return await self.process.call(ANN, operation, **arguments)

    async def remember(self, content, **arguments):
        return (await self.call("remember", content=content, near=False, **arguments)).id

    async def keep(self, *rules):
        await self.call("set_policy", retention=rules, confirm=True)

    def wait(self, days):
        self.world.time += timedelta(days=days)

    async def sweep(self, replicas=1):
        sweepers = [Sweeper(self.world.store()) for _ in range(replicas)]
        while any(await asyncio.gather(*(one_round(each) for each in sweepers))):
            await self.world.finish_erasures()

    async def on_disk(self):
        states = [json.loads(record.data)["data"] for record in await self.world.records()]
        return sorted(each["body"]["content"] for each in states if each.get("body"))

    async def counts(self, **arguments):
        return [each.memories for each in (await self.call("list_retention_erasures", **arguments)).erasures]


async def test_the_shortest_rule_that_covers_a_memory_counts_from_when_it_was_stored():
    tenant = Tenant()
    await tenant.call("create_room", name="desk")
    await tenant.keep({"kind": "message", "days": 30}, {"space": "room:desk", "days": 10})
    await tenant.remember("turn", kind="message", occurred_at="2001-01-01T00:00:00Z")
    await tenant.remember("turn in the room", kind="message", space="room:desk")
    await tenant.call("forget", id=await tenant.remember("retracted", space="room:desk"), confirm=True)
    await tenant.remember("note")
    await tenant.call("send_mail", room="desk", subject="Hello", content="mail")
    for days, left in ((9, 5), (2, 3), (20, 2)):
        tenant.wait(days)
        await tenant.sweep()
        assert len(await tenant.on_disk()) == left
    assert await tenant.on_disk() == ["mail", "note"]


async def test_each_version_has_its_own_age_and_remembering_again_renews_it():
    tenant = Tenant()
    await tenant.keep({"kind": "note", "days": 10})
    old, updated = await tenant.remember("old"), await tenant.remember("updated")
    await tenant.remember("repeated")
    await tenant.call("fork_space", space="default", name="draft")
    tenant.wait(6)
    await tenant.call("revise", id=old, content="new")
    await tenant.call("update_memory", id=updated, importance=1)
    await tenant.remember("repeated")
    tenant.wait(6)
    await tenant.sweep()
    assert await tenant.on_disk() == await tenant.process.served(ANN, "default") == ["new", "repeated"]
    assert await tenant.process.served(ANN, "draft") == ["repeated"]
    tenant.wait(6)
    await tenant.sweep()
    assert await tenant.on_disk() == []


async def test_a_document_is_as_old_as_its_last_version():
    tenant = Tenant()
    await tenant.keep({"space": "default", "days": 10})
    for refunds in ("a week", "a month"):
        content = f"# Hours\n\nWe open at nine.\n\n# Refunds\n\nThey take {refunds}."
        await tenant.call("put_document", name="handbook", content=content)
        tenant.wait(6)
    await tenant.sweep()
    left = " ".join(await tenant.on_disk())
    assert ["nine" in left, "a week" in left, "a month" in left] == [True, False, True]
    tenant.wait(6)
    await tenant.sweep()
    assert await tenant.on_disk() == []


@pytest.mark.parametrize("seed", range(5))
async def test_two_replicas_erase_each_memory_once_a_batch_at_a_time(monkeypatch, seed):
    monkeypatch.setattr(sweeper, "_BATCH", 2)
    tenant = Tenant(seed)
    await tenant.keep({"kind": "note", "days": 1})
    for number in range(5):
        await tenant.remember(f"note {number}")
    tenant.wait(2)
    first = await tenant.call("preview_retention", limit=3)
    rest = await tenant.call("preview_retention", cursor=first.next_cursor)
    assert (first.memories, rest.memories, rest.next_cursor) == (3, 2, None)
    alone = Sweeper(tenant.world.store())
    assert [await one_round(alone), await one_round(alone)] == [True, False]
    await tenant.world.finish_erasures()
    await tenant.sweep(replicas=2)
    assert (await tenant.on_disk(), await tenant.counts()) == ([], [1, 2, 2])
    cursor = (await tenant.call("list_retention_erasures", limit=1)).next_cursor
    assert await tenant.counts(cursor=cursor) == [2, 2]


@pytest.mark.parametrize("crashes", [False, True])
async def test_what_is_stored_again_at_any_step_of_a_batch_is_spared(crashes):
    for at in count():
        tenant, interruption = Tenant(at), Interruption(at, crashes)
        await tenant.keep({"kind": "note", "days": 1})
        await tenant.remember("due")
        await tenant.remember("again")
        tenant.wait(2)
        token = _INTERRUPTION.set(interruption)
        running = asyncio.create_task(one_round(Sweeper(tenant.world.store())))
        _INTERRUPTION.reset(token)
        if not await interruption.stops(running):
            break
        again = await tenant.call("remember", content="again", near=False)
        derived = ["derived"] if again.status == "duplicate" else []
        for content in derived:
            await tenant.remember(content, kind="fact", sources=[again.id])
        interruption.resumed.set()
        [ended] = await asyncio.gather(running, return_exceptions=True)
        assert isinstance(ended, Crash) if crashes else ended is True
        await tenant.world.finish_erasures()
        tenant.wait(0.1)
        await tenant.sweep()
        assert await tenant.on_disk() == ["again", *derived], at
    assert at > 6


async def test_the_rules_outlive_a_policy_that_the_first_release_sets():
    tenant = Tenant()
    await tenant.keep({"kind": "note", "days": 1})
    await tenant.remember("due")
    last = await tenant.world.log.last(Policy.subject(TENANT))
    event = json.loads(last.data) | {"previous": str(last.seq)}
    del event["logversion"], event["data"]["retention"]
    event["data"] |= {"version": 2, "withhold_candidates": True}
    await tenant.world.log.publish(last.subject, json.dumps(event).encode())
    tenant.wait(2)
    await tenant.sweep()
    assert await tenant.on_disk() == []
    assert len((await tenant.call("set_policy", corrections="review")).retention) == 1


async def test_a_backup_delays_the_deletion_and_not_the_hiding(monkeypatch):
    monkeypatch.setattr(sweeper, "_BATCH", 2)
    tenant, notes = Tenant(), ["one", "three", "two"]
    await tenant.keep({"kind": "note", "days": 1})
    for content in notes:
        await tenant.remember(content)
    tenant.wait(2)
    store = tenant.world.store()
    sweeping = Sweeper(store)
    async with in_background(Eraser(store).run(TRACING)):
        async with holding_deletes(store.state):
            assert [await one_round(sweeping), await one_round(sweeping)] == [True, False]
            assert await tenant.process.served(ANN, "default") == ["two"]
            # The second batch gives up waiting for the first, and a second pass meets texts that are hidden.
            for _ in range(3):
                tenant.wait(0.1)
                assert await one_round(sweeping)
            for _ in range(2_000):
                await asyncio.sleep(0)
            assert (await tenant.process.served(ANN, "default"), await tenant.on_disk()) == ([], notes)
            listed = (await tenant.call("list_retention_erasures")).erasures
            assert [each.status for each in listed] == ["erasing", "erasing"]
        await tenant.world.finish_erasures()
    assert (await tenant.on_disk(), await tenant.counts()) == ([], [1, 2])


async def test_tenants_keep_their_own_rules_and_take_turns(monkeypatch):
    monkeypatch.setattr(sweeper, "_BATCH", 1)
    world = World()
    process, days = Process(world.store()), {"busy": 1, "quiet": 1, "patient": 9, "keeper": None}
    admins = {name: caller("ann", tenant=name) for name in days}
    for name, admin in admins.items():
        rules = [{"kind": "note", "days": days[name]}] if days[name] else []
        await process.call(admin, "set_policy", retention=rules, corrections="review", confirm=True)
        for number in range(3 if name == "busy" else 1):
            await process.call(admin, "remember", content=f"note {number}", near=False)
    world.time += timedelta(days=2)
    sweeping, left = Sweeper(world.store()), []
    while await one_round(sweeping):
        await world.finish_erasures()
        left.append([len(await process.served(admin, "default")) for admin in admins.values()])
    assert left == [[2, 0, 1, 1], [1, 0, 1, 1], [0, 0, 1, 1]]
    listed = [(await process.call(admin, "list_retention_erasures")).erasures for admin in admins.values()]
    assert list(map(len, listed)) == [3, 1, 0, 0]


async def test_a_rule_that_is_set_just_after_a_turn_has_found_none_is_applied(monkeypatch):
    tenant = Tenant()
    await tenant.call("set_policy", corrections="review")
    await tenant.remember("due")
    tenant.wait(2)
    sweeping, read = Sweeper(tenant.world.store()), sweeper.policy_with_retention

    async def overtaken(log):
        policy = await read(log)
        await tenant.keep({"kind": "note", "days": 1})
        await sweeping.due()
        return policy

    with monkeypatch.context() as patch:
        patch.setattr(sweeper, "policy_with_retention", overtaken)
        assert not await one_round(sweeping)
    assert await one_round(sweeping)
    await tenant.world.finish_erasures()
    assert await tenant.on_disk() == []
