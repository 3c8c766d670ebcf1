"""Crashes, outages and lag. These need an installation of their own."""

import os
import secrets
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.disk import files_holding
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import Installation, wait_until


class Embeddings(FakeEmbeddings):
    """A text with the word `molasses` is not answered until `thawed` is set."""

    def __init__(self):
        super().__init__()
        self.thawed = threading.Event()

    def answer(self, path, authorization, request):
        if "molasses" in str(request["input"]):
            self.thawed.wait(60)
        return super().answer(path, authorization, request)


@pytest.fixture(scope="module")
def embeddings():
    with Embeddings() as fake:
        yield fake


@pytest.fixture(scope="module")
def own(tmp_path_factory, embeddings):
    env = {**embeddings.environment, "FLEETMEM_LAG_SECONDS": 0.5}
    with Installation(tmp_path_factory.mktemp("durability") / "data", env) as installation:
        yield installation


def listed(agent):
    memories, cursor = [], None
    while True:
        page = wait_until(
            lambda at=cursor: not (p := agent.list_memories(limit=100, cursor=at))["degraded"] and p
        )
        memories += page["memories"]
        if not (cursor := page["next_cursor"]):
            return memories


def test_acknowledged_writes_and_a_begun_erasure_survive_kill_9(own):
    agent, admin = own.agent("crash"), own.agent("crash", role="admin")
    word = f"doomed{secrets.token_hex(4)}"
    doomed = agent.remember(content=f"The {word} plan.", space="other")["id"]
    tried, acknowledged, killed = [], {}, threading.Event()

    def turn(name):
        # A turn is not de-duplicated by its text, so only its key keeps a retry from doubling it.
        return agent.remember(content=name, kind="message", idempotency_key=name)

    def write(worker):
        for n in range(2_000):
            tried.append(name := f"turn {worker} {n}")
            try:
                acknowledged[name] = turn(name)["id"]
            except (httpx.TransportError, AssertionError):
                assert killed.is_set()
                return

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, worker) for worker in range(4)]
        wait_until(lambda: len(acknowledged) >= 40)
        # With the indexes stopped, the erasure cannot have finished when the crash comes.
        os.kill(own.pids()["indexing"], signal.SIGSTOP)
        erasure = agent.forget(id=doomed, mode="erase", confirm=True)["erasure_id"]
        assert agent.get_erasure(erasure_id=erasure)["status"] == "erasing"
        killed.set()
        own.kill()
        for writer in writers:
            writer.result()
    own.start()

    assert len(tried) > len(acknowledged)
    assert {each["content"]: each["id"] for each in listed(agent)}.items() >= acknowledged.items()
    statuses = {name: turn(name)["status"] for name in tried}
    assert {statuses[name] for name in acknowledged} == {"duplicate"}
    assert sorted(each["content"] for each in listed(agent)) == sorted(tried)
    wait_until(lambda: agent.get_erasure(erasure_id=erasure)["receipt"], 60)
    assert files_holding(own.data, word) == []
    assert admin.verify_audit()["ok"]


def test_a_read_outage_is_an_error_while_writes_go_on(own):
    agent = own.agent()
    pids = own.pids()
    # A stopped supervisor cannot end the outage early.
    os.kill(pids["up"], signal.SIGSTOP)
    try:
        os.kill(pids["retrieval"], signal.SIGKILL)
        wait_until(lambda: not own.ready())
        problem = agent.refused("recall", query="anything")
        memory = agent.remember(content="Written during the outage.")["id"]
    finally:
        os.kill(pids["up"], signal.SIGCONT)
    assert (problem["code"], "retry is safe" in problem["detail"]) == ("unavailable", True)
    own.wait_ready()
    assert wait_until(lambda: agent.recall(query="outage")["hits"])[0]["id"] == memory


def test_a_lagging_index_is_named_and_serves_nothing_forgotten(own, embeddings):
    agent = own.agent()
    forgotten = agent.remember(content="The vault opens at nine.")["id"]
    wait_until(lambda: agent.recall(query="vault opens", mode="vector")["hits"])
    try:
        slow = agent.remember(content="The vault is full of molasses.")["id"]
        agent.forget(id=forgotten, confirm=True)
        lagging = agent.recall(query="vault opens", mode="vector")
        assert (lagging["hits"], [each["stage"] for each in lagging["degraded"]]) == ([], ["vector"])
        by_keyword = wait_until(
            lambda: not (r := agent.recall(query="vault", mode="keyword"))["degraded"] and r
        )
        assert [hit["id"] for hit in by_keyword["hits"]] == [slow]
    finally:
        embeddings.thawed.set()
    wait_until(lambda: not agent.recall(query="vault")["degraded"])


def test_a_hanging_embedder_degrades_a_recall_and_fails_a_vector_one(own, embeddings):
    agent = own.agent()
    memory = agent.remember(content="The pager rotates weekly.")["id"]
    wait_until(lambda: not agent.recall(query="pager")["degraded"])
    embeddings.hang()
    try:
        with ThreadPoolExecutor() as pool:
            vector = pool.submit(agent.refused, "recall", query="pager duty", mode="vector")
            hybrid = agent.recall(query="pager rota")
    finally:
        embeddings.repair()
    assert [(hit["id"], hit["matched_by"]) for hit in hybrid["hits"]] == [(memory, ["keyword"])]
    assert [each["stage"] for each in hybrid["degraded"]] == ["vector"]
    assert vector.result()["code"] == "unavailable"
