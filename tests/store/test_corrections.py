"""Corrections that race, and that crash part-way, on the in-memory log."""

import asyncio
import json
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from tests.support.in_memory import TENANT, Crash, Interruption, Process, World, caller

ROOM = "room:team"
ANN, BOB = (Caller(tenant=TENANT, principal=name, role="writer", rooms=(ROOM,)) for name in ("ann", "bob"))
REX = caller("rex")
OLD, NEW, MARK = "Rent is 900.", "Rent is 950.", "carried-over"


async def remember(process, who, content, **arguments):
    return (await process.call(who, "remember", content=content, space=ROOM, **arguments)).id


async def attempt(process, who, operation, interruption=None, **arguments):
    with suppress(Crash, FleetmemError):
        return await process.call(who, operation, interruption, **arguments)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("seed", range(25))
async def test_corrections_that_race_round_a_circle_leave_something_to_serve(size, seed):
    async with World(seed).processes(size) as processes:
        ids = [await remember(processes[0], ANN, f"Version {number}.") for number in range(size)]
        ring = zip(processes, ids, [*ids[1:], ids[0]], strict=True)
        done = await asyncio.gather(*(attempt(it, BOB, "correct", id=old, by=new) for it, old, new in ring))
        assert 0 < len(await processes[0].served(ANN, ROOM)) == size - sum(map(bool, done)) < size


@pytest.mark.parametrize("seed", range(25))
async def test_a_correction_that_races_an_approval_is_a_proposal_or_came_first(seed):
    world = World(seed)
    async with world.processes(2) as (one, two):
        old = await remember(one, ANN, OLD)
        done, _ = await asyncio.gather(
            one.call(BOB, "correct", id=old, content=NEW), two.call(REX, "review", id=old, verdict="approve")
        )
        verbs = [json.loads(record.data)["type"].split(".")[-2] for record in await world.records()]
        assert "superseded" not in verbs[verbs.index("verified") :]
        assert await two.served(ANN, ROOM) == ([NEW] if done.status == "corrected" else [OLD, NEW])


async def test_an_undo_that_crashes_at_any_step_is_finished_by_its_retry():
    for at in count():
        process = Process(World().store())
        old = await remember(process, ANN, OLD)
        await process.call(BOB, "correct", id=old, content=NEW)
        interruption = Interruption(at, crashes=True)
        await attempt(process, ANN, "restore", interruption, id=old, idempotency_key="undo")
        assert await process.served(ANN, ROOM) in ([OLD], [NEW])
        await process.call(ANN, "restore", id=old, idempotency_key="undo")
        assert await process.served(ANN, ROOM) == [OLD]
        if not interruption.stopped.is_set():
            break
    assert at > 4


@pytest.mark.parametrize("stored_first", [False, True])
async def test_a_late_retry_of_a_correction_does_not_undo_the_undoing(stored_first):
    process = Process(World().store())
    old = await remember(process, ANN, OLD)
    given = {"by": await remember(process, BOB, NEW)} if stored_first else {"content": NEW}
    await process.call(BOB, "correct", id=old, idempotency_key="once", **given)
    await process.call(ANN, "restore", id=old)
    await process.call(BOB, "correct", id=old, idempotency_key="once", **given)
    assert OLD in await process.served(ANN, ROOM)


async def test_an_erasure_by_about_leaves_nothing_of_a_proposal_that_it_overtakes():
    for at in count():
        world = World(at)
        async with world.processes(2) as (one, two):
            old = await remember(one, ANN, OLD, about="tenant-7", tags=[MARK])
            await one.call(REX, "review", id=old, verdict="approve")
            pause = Interruption(at, crashes=False)
            proposing = asyncio.create_task(
                attempt(one, BOB, "correct", pause, id=old, content=NEW, reason=MARK)
            )
            await pause.stops(proposing)
            await two.call(REX, "erase_memories", about="tenant-7", confirm=True)
            pause.resumed.set()
            await proposing
            await world.finish_erasures()
            assert not any(MARK.encode() in record.data for record in await world.records()), at
        if not pause.stopped.is_set():
            break
    assert at > 4


@pytest.mark.parametrize("erased", [0, 1], ids=["older", "newer"])
async def test_an_imported_verdict_that_an_erasure_overtakes_brings_nothing_back(erased):
    texts = (OLD, "The rent is 900.")
    for at in count():
        world, pause = World(at), Interruption(at, crashes=False)
        async with world.processes(2) as (one, two):
            ids = [await remember(one, ANN, text) for text in texts]
            verdict = {"older": ids[0], "newer": ids[1], "verdict": "same"}
            importing = asyncio.create_task(one.call(ANN, "import_memories", pause, verdicts=[verdict]))
            if not await pause.stops(importing):
                break
            await two.call(ANN, "forget", id=ids[erased], mode="erase", confirm=True)
            pause.resumed.set()
            assert [each.status for each in (await importing).verdicts] == ["judged"]
            assert await one.served(ANN, ROOM) == [texts[1 - erased]]
            await world.finish_erasures()
            assert not any(texts[erased].encode() in record.data for record in await world.records()), at
    assert at > 2


@pytest.mark.parametrize(("who", "operation"), [(ANN, "revise"), (BOB, "correct")])
async def test_what_was_served_is_not_refused_when_an_erasure_takes_it_before_the_answer(who, operation):
    overtaken = 0
    for step in count():
        world, pause = World(), Interruption(step, crashes=False)
        async with world.processes(2) as (one, two):
            old = await remember(one, ANN, OLD, about="flat-7")
            writing = asyncio.create_task(attempt(one, who, operation, pause, id=old, content=NEW))
            if not await pause.stops(writing):
                break
            is_served = await two.served(ANN, ROOM) == [NEW]
            # The eraser's clock is behind, as it is when the erasure was asked for first.
            world.time -= timedelta(seconds=1)
            await two.call(REX, "erase_memories", about="flat-7", confirm=True)
            pause.resumed.set()
            assert await writing or not is_served
            assert await two.served(ANN, ROOM) == []
            overtaken += is_served
    assert overtaken
