"""Accepting a loss brings back nothing that a lost call had taken away."""

import json
from types import SimpleNamespace

import pytest

from fleetmem_backup.withdrawals import Withdrawals
from fleetmem_contracts import subjects
from fleetmem_store.damage import Damage, LostCall, LostEvent
from tests.support.in_memory import TENANT, Process, World, caller

ADA = caller("ada")


async def lose(world, *kinds, after=0):
    """Loses the events of these kinds, and accepts that. Returns what is left to do, and a new process."""
    lost = []
    for record in await world.records():
        verb = json.loads(record.data)["type"].split(".")[-2]
        if record.seq > after and f"{subjects.aggregate_of(record.subject)[0]} {verb}" in kinds:
            lost.append(LostEvent(seq=record.seq, subject=record.subject, verb=verb))
            await world.log.erase(record.seq)
    assert lost
    withdrawals = Withdrawals(world.log, dry_run=False)
    await withdrawals.repeat(Damage(count=len(lost), sequences=[each.seq for each in lost], events=lost))
    return " ".join(each.detail for each in withdrawals.outcome.to_do), Process(world.store())


async def redacted():
    world = World()
    call = Process(world.store()).call
    memory = await call(ADA, "remember", content="Ask bob@example.com.", near=False)
    await call(ADA, "set_policy", rules=[{"finding": "email", "action": "redact"}])
    await call(ADA, "apply_policy", confirm=True)
    return world, memory.id


async def test_a_document_is_not_served_once_the_call_that_forgot_it_is_lost():
    world = World()
    process = Process(world.store())
    await process.call(ADA, "put_document", name="handbook", content="We open at nine.")
    assert await process.served(ADA, None) == ["We open at nine."]
    lost = LostCall(tenant=TENANT, operation="forget_document", memories=[])
    damage = Damage(count=1, sequences=[await world.log.head() + 1], calls=[lost])
    await Withdrawals(world.log, dry_run=False).repeat(damage)
    assert await process.served(ADA, None) == []


async def test_a_passage_that_a_lost_version_removed_is_not_served_and_the_document_can_be_put_again():
    world = World()
    call = Process(world.store()).call
    await call(ADA, "put_document", name="handbook", content="# A\n\nNine.\n\n# B\n\n30 days.")
    first, new = await world.log.head(), {"name": "handbook", "content": "# A\n\nNine.\n\n# B\n\n14 days."}
    await call(ADA, "put_document", **new)
    to_do, process = await lose(world, "document put", after=first)
    assert await process.served(ADA, None) == []
    assert 'Put the document "handbook" in "default" again' in to_do
    await process.call(ADA, "put_document", **new, imported=True)
    assert await process.served(ADA, None) == ["A\n\nNine.", "B\n\n14 days."]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("kind", ["stand_in named", "redacting begun"])
async def test_a_redaction_holds_while_its_copy_is_left(kind, is_deleted):
    world, _ = await redacted()
    if is_deleted:
        await world.finish_erasures()
    to_do, process = await lose(world, kind)
    assert (await process.served(ADA, None), to_do) == (["Ask [REDACTED:email]."], "")


async def test_a_memory_whose_redaction_is_lost_is_hidden_until_the_policy_is_applied_again():
    world, memory = await redacted()
    kinds = ("memory flagged", "memory copied", "stand_in named", "memory redacted")
    to_do, process = await lose(world, *kinds)
    assert await process.served(ADA, None) == []
    assert f"The redaction of {memory} was lost" in to_do
    await process.call(ADA, "apply_policy", confirm=True)
    await process.call(ADA, "restore", id=memory)
    assert await process.served(ADA, None) == ["Ask [REDACTED:email]."]


async def test_a_lost_update_and_a_lost_policy_are_left_to_do():
    world, memory = await redacted()
    await Process(world.store()).call(ADA, "update_memory", id=memory, tags=["new"])
    to_do, _ = await lose(world, "memory updated", "policy set")
    assert f"{memory}. An update was lost." in to_do
    assert "A change to the policy was lost." in to_do


async def test_a_dry_run_names_a_document_whose_last_record_cannot_be_read():
    world = World()
    await Process(world.store()).call(ADA, "put_document", name="handbook", content="We open at nine.")
    [subject] = await world.log.subjects(subjects.aggregate("document", TENANT, ">"))

    async def unreadable(_):
        return None

    log = SimpleNamespace(last=unreadable, scan=world.log.scan)
    lost = LostEvent(seq=await world.log.head() + 1, subject=subject, verb="put")
    withdrawals = Withdrawals(log, dry_run=True)
    await withdrawals.repeat(Damage(count=1, sequences=[lost.seq], events=[lost]))
    assert withdrawals.outcome.done == [f"retired every passage of {subject}"]
