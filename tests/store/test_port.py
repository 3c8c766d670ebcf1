"""One suite for every adapter of the log's port."""

import asyncio

import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.runtime import in_background
from fleetmem_store.port import Full, WrongSequence, has_handled
from tests.support.in_memory import TRACING


async def fill(records, *subjects):
    return [await records.publish(f"{records.name}.{each}", each.encode()) for each in subjects]


async def sequences(found):
    return [record.seq async for record in found]


async def test_an_append_holds_only_on_the_sequence_that_it_expects(records):
    subject = f"{records.name}.a"
    assert (await records.head(), await records.last(subject)) == (0, None)
    first = await records.append(subject, b"1", 0)
    await fill(records, "b")
    for stale in (0, first + 1):
        with pytest.raises(WrongSequence):
            await records.append(subject, b"2", stale)
    second = await records.append(subject, b"3", first)
    assert (first, second, await records.head()) == (1, 3, 3)
    assert ((await records.last(subject)).data, (await records.at(first)).data) == (b"3", b"1")


async def test_of_appends_that_race_one_wins(records):
    tries = (records.append(f"{records.name}.a", bytes([number]), 0) for number in range(8))
    ends = await asyncio.gather(*tries, return_exceptions=True)
    assert sorted(type(each).__name__ for each in ends) == [*["WrongSequence"] * 7, "int"]


async def test_patterns_match_by_token(records):
    await fill(records, "a.x", "a.y", "ab.x", "a.x.deep", "a.x")
    under = records.name
    assert sorted(await records.subjects(f"{under}.a.*")) == [f"{under}.a.x", f"{under}.a.y"]
    assert await sequences(records.scan(f"{under}.a.>")) == [1, 2, 4, 5]
    assert await sequences(records.scan(f"{under}.*.x", after=1, until=4)) == [3]
    assert await sequences(records.scan_backwards(f"{under}.a.*")) == [5, 2, 1]
    assert ((await records.next(f"{under}.*.x", 1)).seq, (await records.last(f"{under}.a.*")).seq) == (3, 5)
    assert await records.next(f"{under}.a.y", 2) is None


async def test_a_long_scan_misses_nothing(records):
    written = await fill(records, *(f"a.{number}" for number in range(300)))
    assert await sequences(records.scan(f"{records.name}.>")) == written


async def test_an_erased_message_is_gone_and_its_sequence_is_not_given_again(records):
    first, second = await fill(records, "a", "a")
    for _ in range(2):
        await records.erase(first)
    assert await records.at(first) is None
    assert await sequences(records.scan(f"{records.name}.a")) == [second]
    await records.erase(second)
    assert (await records.head(), await records.subjects(f"{records.name}.*")) == (second, [])
    assert await records.is_current_everywhere()


async def test_a_message_id_is_stored_once_and_a_full_subject_refuses(records):
    subject = f"{records.name}.a"
    assert [await records.publish(subject, b"", "same") for _ in range(2)] == [1, 1]
    await fill(records, *"aaaa")
    with pytest.raises(Full):
        await records.publish(subject, b"")


async def test_a_follower_gets_what_comes_later_in_order_and_not_what_was_erased(records):
    await fill(records, "a", "b", "c")
    await records.erase(2)
    got = asyncio.Queue()
    async with in_background(records.follow(1, got.put_nowait)), asyncio.timeout(20):
        assert (await got.get()).seq == 3
        await fill(records, "d", "e")
        assert [(await got.get()).data for _ in range(2)] == [b"d", b"e"]


async def test_a_consumer_tries_a_batch_again_and_resumes_where_it_left_off(records):
    handled, failures = [], [FleetmemError("unavailable", "Once.")]

    async def handle(batch):
        if failures:
            raise failures.pop()
        handled.extend(each.seq for each in batch)

    for subjects in ("abc", "de"):
        *_, last = await fill(records, *subjects)
        async with in_background(records.consume("worker", handle, TRACING, batch=2)), asyncio.timeout(20):
            while not await has_handled(records, "worker", last):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
    assert list(dict.fromkeys(handled)) == [1, 2, 3, 4, 5]
    await records.delete_consumer("worker")
    assert await records.handled("worker") == 0
