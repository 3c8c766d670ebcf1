"""The embedded adapters: the common suite, and what only a folder on disk can get wrong."""

import asyncio
import sys

import numpy as np
import pytest

from fleetmem_index.ports import Filter, IndexMissing, IndexUnavailable, Removal
from fleetmem_index.settings import IndexSettings
from fleetmem_index.stores import vector_store
from tests.adapters.endless_writer import KINDS, expected_after
from tests.adapters.suite import DIMENSION, HERE, TestLexicalIndex, TestVectorIndex, entry, vectors
from tests.support.deployment import ROOT

__all__ = ["TestLexicalIndex", "TestVectorIndex"]
KILL_DELAYS = (0.03, 0.11)


@pytest.fixture
def settings():
    return IndexSettings.model_construct()


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


async def test_stores_on_one_folder_share_an_index_until_the_last_closes(kind, settings, tmp_path):
    port = KINDS[kind]
    first, second = port.connect(settings, tmp_path), port.connect(settings, tmp_path)
    index, same = await asyncio.gather(port.create(first, "g1"), port.create(second, "g1"))
    assert index is same
    await first.close()
    await first.close()
    await port.put(index, entry(1))
    await second.close()
    with pytest.raises(IndexUnavailable):
        await port.held(index)


async def test_a_damaged_generation_is_missing_and_can_be_built_again(kind, settings, tmp_path):
    port = KINDS[kind]
    store = port.connect(settings, tmp_path)
    index = await port.create(store, "g1")
    await port.put(index, entry(1))
    await index.close()
    for path in tmp_path.rglob("*"):
        if path.is_file() and path.name != "fleetmem.json":
            path.write_bytes(b"")
    with pytest.raises(IndexMissing):
        await store.open("g1")
    await store.drop("g1")
    (tmp_path / "index" / kind / "g1.tmp" / "left-by-a-crash").mkdir(parents=True)
    assert await port.held(await port.create(store, "g1")) == {}
    await store.close()


async def test_one_process_owns_an_index_and_killing_it_loses_no_finished_write(kind, settings, tmp_path):
    port, done = KINDS[kind], 0
    for delay in KILL_DELAYS:
        command = [sys.executable, "-m", "tests.adapters.endless_writer", kind, str(tmp_path), str(done)]
        writer = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdout=asyncio.subprocess.PIPE)
        store = port.connect(settings, tmp_path)
        try:
            # Its first step repeats the one that was cut short, as a consumer would.
            first = await writer.stdout.readline()
            with pytest.raises(IndexUnavailable, match="Another process") as refusal:
                await store.open("g1")
            assert not isinstance(refusal.value, IndexMissing)
            await asyncio.sleep(delay)
        finally:
            writer.kill()
        done = int((first + (await writer.communicate())[0]).split()[-1])
        index = await store.open("g1")
        before, after = expected_after(done), expected_after(done + 1)
        held = await port.held(index)
        await store.close()
        for id_ in {*before, *after, *held}:
            assert held.get(id_) in (before.get(id_), after.get(id_)), id_


async def test_a_removed_memory_leaves_no_vector_in_the_files(settings, tmp_path):
    def on_disk(rows):
        contents = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
        return [any(row.tobytes() in content for content in contents) for row in rows]

    store = vector_store(settings, tmp_path)
    index = await store.create("g1", DIMENSION)
    gone, kept = vectors(1, 2), vectors(2)
    await index.put([(entry(1), gone), (entry(2), kept)])
    await index.relabel([entry(1, 2)])
    await index.remove([Removal("m1", 3)])
    assert on_disk([*gone, *kept]) == [False, False, True]
    await store.close()


async def test_a_large_space_gives_the_nearest_even_when_another_space_is_nearer(settings, tmp_path):
    store = vector_store(settings, tmp_path)
    index = await store.create("g1", DIMENSION)
    rows = vectors(1, 5000)
    await index.put([(entry(n), rows[n : n + 1]) for n in range(5000)])
    await index.put([(entry(-1, space="b"), np.repeat(rows[:1], 400, axis=0))])
    for query in rows[:2]:
        matches = await index.search(query, HERE, 10)
        assert [match.order for match in matches] == np.argsort(-rows @ query)[:10].tolist()
    assert len(await index.search(rows[1], Filter(["b"]), 10)) == 1
    await store.close()
