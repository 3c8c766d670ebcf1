"""What a call costs each process of the cluster form, and from that, what a large fleet needs."""

import asyncio
import math
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean

import psutil

from bench.agents import Agent, Json, Operator, connected
from bench.load import READS_TO_A_WRITE
from bench.quality import Chat, endless_memories
from bench.run import Run
from bench.timing_proxy import TimingProxy, timing_proxy
from bench.turns import timing
from tests.support.cluster import Cluster
from tests.support.servers.opensearch import opensearch

_FLEET = 10_000
_UTILISATION = 0.6
_IDLE_SECONDS = 5
_AUDIT_SECONDS = 1
"""For the audit to chain the last calls."""


async def cluster(run: Run) -> None:
    conversation = run.conversations[0]
    questions = [question.text for question in conversation.questions[: run.sizes.calls]]
    async with (
        _started() as (servers, proxy),
        connected(servers.gateway_urls[0], servers.admin_key) as operator,
    ):
        agent = Agent(operator.http, (await Chat.load(operator, conversation)).key)
        await operator.indexed()
        # The JVM compiles as it goes, so the first searches are not typical.
        await timing(agent.recall)([turn.content for turn in conversation.turns[: run.sizes.calls]])
        await _keyword_arm(run, agent, proxy, questions)

        pids = {name: process.pid for name, [process] in servers.services.items()}
        pids |= {"NATS": servers.nats_servers[0].pid, "OpenSearch": servers.opensearch.pid}
        spent, seconds = await _cpu_seconds(pids, asyncio.sleep(_IDLE_SECONDS))
        idle = {name: each / seconds for name, each in spent.items()}
        writer, memories = await operator.agent(), list(islice(endless_memories(run), run.sizes.calls))
        reading, writing = timing(agent.recall), timing(partial(_remember, writer))
        costs = {
            "recall": await _costs(run, "recall", reading(questions), operator, pids, idle),
            "remember": await _costs(run, "remember", writing(memories), operator, pids, idle),
        }
    _size_the_fleet(run, costs, idle, list(servers.services))


@asynccontextmanager
async def _started() -> AsyncIterator[tuple[Cluster, TimingProxy]]:
    with tempfile.TemporaryDirectory(prefix="fleetmem-bench-") as folder, opensearch(Path(folder)) as server:
        server.wait_ready()
        async with timing_proxy(server.url) as proxy:
            servers = Cluster(Path(folder), server, {}, env={"FLEETMEM_OPENSEARCH_URL": proxy.url})
            # In a thread, since the services need the proxy in order to start.
            await asyncio.to_thread(servers.__enter__)
            try:
                yield servers, proxy
            finally:
                servers.__exit__()


async def _remember(agent: Agent, memory: Json) -> None:
    await agent.call("remember", **memory)


async def _keyword_arm(run: Run, agent: Agent, proxy: TimingProxy, questions: Sequence[str]) -> None:
    waits, requests = [], []
    for question in questions:
        proxy.waits.clear()
        await agent.recall(question, mode="keyword")
        waits.append(proxy.busy_millis())
        requests.append(len(proxy.waits))
    run.figures.times("cluster, a keyword recall's wait for OpenSearch", waits)
    run.figures.add("cluster, a keyword recall's requests to OpenSearch", fmean(requests))


async def _costs(
    run: Run,
    call: str,
    calls: Awaitable[Sequence[float]],
    operator: Operator,
    pids: Mapping[str, int],
    idle: Mapping[str, float],
) -> dict[str, float]:
    """Each process's CPU time for one call, in milliseconds, with its indexing and audit."""
    times: list[float] = []

    async def work() -> None:
        times.extend(await calls)
        await operator.indexed()
        await asyncio.sleep(_AUDIT_SECONDS)

    spent, seconds = await _cpu_seconds(pids, work())
    run.figures.times(f"cluster, {call}", times)
    costs = {name: 1000 * max(spent[name] - idle[name] * seconds, 0) / len(times) for name in pids}
    for name, millis in (costs | {"all": sum(costs.values())}).items():
        run.figures.add(f"cluster, CPU time for a {call}, {name}", millis, "ms")
    return costs


async def _cpu_seconds(pids: Mapping[str, int], work: Awaitable[object]) -> tuple[dict[str, float], float]:
    """What each process used during the work, and how long that took."""

    def used(pid: int) -> float:
        process = psutil.Process(pid)
        return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))

    before, start = {name: used(pid) for name, pid in pids.items()}, time.perf_counter()
    await work
    return {name: used(pid) - before[name] for name, pid in pids.items()}, time.perf_counter() - start


def _size_the_fleet(
    run: Run, costs: Mapping[str, Mapping[str, float]], idle: Mapping[str, float], services: Sequence[str]
) -> None:
    rate, title = _FLEET * run.calls_a_minute / 60, f"{_FLEET:,} agents"
    print(
        f"Assumed: each agent makes {run.calls_a_minute:g} calls a minute, {READS_TO_A_WRITE} recalls to a remember. "
        f"A replica has one core, {_UTILISATION:.0%} busy.\nQdrant is left out, since only a stand-in runs here."
    )
    run.figures.add(f"{title}, calls", rate, "/s")
    writes, total = rate / (READS_TO_A_WRITE + 1), 0.0
    for name in idle:
        cores = (
            idle[name] + ((rate - writes) * costs["recall"][name] + writes * costs["remember"][name]) / 1000
        )
        total += run.figures.add(f"{title}, busy cores, {name}", cores)
        if name in services:
            run.figures.add(f"{title}, replicas, {name}", max(math.ceil(cores / _UTILISATION), 1))
    run.figures.add(f"{title}, cores to provide", math.ceil(total / _UTILISATION))
