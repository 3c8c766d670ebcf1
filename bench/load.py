"""Many callers at once."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from bench.agents import Agent, Operator, Refused
from bench.conversations import Conversation
from bench.figures import timed
from bench.quality import memory_of
from bench.run import Run

_SECONDS = 60
_TURNS_EACH = 50
_FLOOD = 1_000
_FLOOD_SECONDS = 10
_BULK_TURNS = 3_000


@dataclass
class _Tally:
    served: list[float] = field(default_factory=list)
    refused: list[float] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)


async def load(run: Run) -> None:
    figures, conversation = run.figures, run.conversations[0]
    async with run.operator("load") as operator:
        agents = [await operator.agent() for _ in range(64)]
        for agent in agents:
            await agent.remember_many([memory_of(turn) for turn in conversation.turns[:_TURNS_EACH]])
        rates = []
        for count in (8, 64):
            await operator.indexed()
            tally, seconds = await _work(agents[:count], conversation, _SECONDS)
            rates.append(figures.add(f"{count} agents, calls", len(tally.served) / seconds, "/s"))
            figures.times(f"{count} agents, a call", tally.served)
            figures.at_most(f"{count} agents, errors", len(tally.refused), 0)
            figures.add(f"{count} agents, degraded answers", tally.outcomes["degraded"])
        figures.at_least("calls a second with 64 / with 8", rates[1] / rates[0], 1)
        await _flood(run, agents, conversation)
        await _beside_a_bulk_load(run, operator)


async def _flood(run: Run, agents: Sequence[Agent], conversation: Conversation) -> None:
    tally, seconds = await _work(list(islice(cycle(agents), _FLOOD)), conversation, _FLOOD_SECONDS)
    run.figures.add(f"{_FLOOD:,} callers, calls served", len(tally.served) / seconds, "/s")
    run.figures.times(f"{_FLOOD:,} callers, a call served", tally.served)
    for code, count in tally.outcomes.items():
        run.figures.add(f"{_FLOOD:,} callers, {code}", count)
    if len(tally.refused) > 1:
        run.figures.times(f"{_FLOOD:,} callers, a refusal", tally.refused)


async def _work(agents: Sequence[Agent], conversation: Conversation, seconds: float) -> tuple[_Tally, float]:
    """Four recalls to a write, with no pause but the one that a refusal asks for."""
    tally, start = _Tally(), time.perf_counter()

    async def work(number: int, agent: Agent) -> None:
        pick, step = random.Random(number).choice, number
        while (began := time.perf_counter()) < start + seconds:
            step += 1
            try:
                if step % 5:
                    result = await agent.call("recall", query=pick(conversation.questions).text)
                else:
                    result = await agent.call("remember", **memory_of(pick(conversation.turns)))
            except Refused as refusal:
                tally.refused.append((time.perf_counter() - began) * 1000)
                tally.outcomes[refusal.code] += 1
                await asyncio.sleep(1)
            else:
                tally.served.append((time.perf_counter() - began) * 1000)
                tally.outcomes["degraded"] += bool(result.get("degraded"))

    await asyncio.gather(*(work(*each) for each in enumerate(agents)))
    return tally, time.perf_counter() - start


async def _beside_a_bulk_load(run: Run, operator: Operator) -> None:
    loader, other = await operator.agent(), await operator.agent()
    turns = islice(cycle(turn for each in run.conversations for turn in each.turns), _BULK_TURNS)
    await operator.indexed()

    async def bulk() -> None:
        await loader.remember_many([memory_of(turn) for turn in turns])
        await operator.indexed()

    async def write_and_find(label: str) -> None:
        stored = await other.call("remember", content=f"Canary label is {label}")
        if (await other.recall(label, mode="keyword"))[0]["id"] != stored["id"]:
            raise LookupError("A recall did not find the write before it.")

    loading, waits = asyncio.create_task(bulk()), list[float]()
    while not loading.done():
        waits.append(await timed(write_and_find(f"plum-{len(waits)}-q")))
        await asyncio.sleep(0.2)
    await loading
    run.figures.at_most("beside a bulk load, written and found by keyword, slowest", max(waits), 1_000, "ms")
