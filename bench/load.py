"""Many callers at once, each making four recalls to a write."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import Self

from bench.agents import Agent, Json, Operator, Refused
from bench.conversations import Question
from bench.figures import Figures
from bench.quality import endless_memories
from bench.run import OURS, Run
from bench.turns import by_turns

READS_TO_A_WRITE = 4
_AGENTS = 16
_WARM_UP_SECONDS = 0.5
_DEGRADED = "degraded answers"


@dataclass
class _Tally:
    served: list[float] = field(default_factory=list)
    refused: list[float] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: float = 0
    client_seconds: float = 0
    """This process's CPU time."""


@dataclass(frozen=True)
class _Crowd:
    """Agents of one installation, each in a tenant of its own."""

    operator: Operator
    agents: Sequence[Agent]
    questions: Sequence[Question]
    memories: Iterator[Json]
    """None is written twice, since a duplicate costs less."""
    chance: random.Random

    @classmethod
    async def of(cls, run: Run, operator: Operator) -> Self:
        agents, memories = [await operator.agent() for _ in range(_AGENTS)], endless_memories(run)
        first = list(islice(memories, run.sizes.turns_each))
        await asyncio.gather(*(agent.remember_many(first) for agent in agents))
        await operator.indexed()
        crowd = cls(operator, agents, run.conversations[0].questions, memories, random.Random(1))
        await crowd.work(_AGENTS, [_WARM_UP_SECONDS])
        return crowd

    async def work(self, callers: int, rounds: Sequence[float]) -> list[_Tally]:
        """Callers share the agents' keys, and pause only for as long as a refusal tells them to."""
        tally, start, cpu = _Tally(), time.perf_counter(), time.process_time()
        keys = enumerate(islice(cycle(self.agents), callers))
        await asyncio.gather(*(self._call(*each, tally, start + sum(rounds)) for each in keys))
        tally.seconds, tally.client_seconds = time.perf_counter() - start, time.process_time() - cpu
        await self.operator.indexed()
        return [tally]

    async def _call(self, step: int, agent: Agent, tally: _Tally, end: float) -> None:
        while (began := time.perf_counter()) < end:
            step += 1
            try:
                if step % (READS_TO_A_WRITE + 1):
                    result = await agent.call("recall", query=self.chance.choice(self.questions).text)
                else:
                    result = await agent.call("remember", **next(self.memories))
            except Refused as refusal:
                tally.refused.append((time.perf_counter() - began) * 1000)
                tally.outcomes[f"refused as {refusal.code}"] += 1
                await asyncio.sleep(min(refusal.retry_after, end - time.perf_counter()))
            else:
                tally.served.append((time.perf_counter() - began) * 1000)
                tally.outcomes[_DEGRADED] += bool(result.get("degraded"))


async def agents(run: Run) -> None:
    title = f"{_AGENTS} agents"
    tallies = await _measure(run, {title: _AGENTS}, [run.sizes.seconds] * run.sizes.rounds)
    rates = {side: _report(run.figures, f"{title}, {side}", tally) for side, tally in tallies[title].items()}
    run.figures.ratio(f"{title}, calls a second", rates, OURS, run.release, at_least=2.5)
    run.figures.at_most(f"{title}, {OURS}, refusals", len(tallies[title][OURS].refused), 0)


async def flood(run: Run) -> None:
    figures, title, usual = run.figures, f"{run.sizes.callers:,} callers", f"{_AGENTS} agents"
    # In one long round, since a flood's start is unlike the rest.
    tallies = await _measure(run, {title: run.sizes.callers, usual: _AGENTS}, [3 * run.sizes.seconds])
    rates = {side: _report(figures, f"{title}, {side}", tally) for side, tally in tallies[title].items()}
    figures.ratio(f"{title}, calls a second", rates, OURS, run.release)
    for side, tally in tallies[usual].items():
        other = f"{side} with {usual}"
        rates[other] = figures.add(f"{other}, calls served", _rate(tally), "/s")
        figures.ratio(f"{title}, calls a second", rates, OURS, other, at_least=None if side == OURS else 2.5)
    slow = figures.values[f"{title}, {OURS}, a call served, p95"]
    figures.at_most(f"{title}, {OURS}, 19 of 20 admitted calls end within", slow, 1_000, "ms")


async def _measure(run: Run, loads: Mapping[str, int], seconds: list[float]) -> dict[str, dict[str, _Tally]]:
    """By load, and then by side."""
    crowds = {side: await _Crowd.of(run, operator) for side, operator in (await run.operators()).items()}
    contenders = {
        f"{load}/{side}": partial(crowd.work, callers)
        for load, callers in loads.items()
        for side, crowd in crowds.items()
    }
    rounds = await by_turns(contenders, seconds)
    return {load: {side: _summed(rounds[f"{load}/{side}"]) for side in crowds} for load in loads}


def _summed(tallies: Sequence[_Tally]) -> _Tally:
    total = _Tally()
    for each in tallies:
        total.served += each.served
        total.refused += each.refused
        total.outcomes.update(each.outcomes)
        total.seconds += each.seconds
        total.client_seconds += each.client_seconds
    return total


def _rate(tally: _Tally) -> float:
    """A degraded answer skipped some of the work, so it does not count."""
    return (len(tally.served) - tally.outcomes[_DEGRADED]) / tally.seconds


def _report(figures: Figures, title: str, tally: _Tally) -> float:
    """Returns the calls served a second."""
    figures.add(f"{title}, calls served", _rate(tally), "/s")
    figures.times(f"{title}, a call served", tally.served)
    for outcome, count in tally.outcomes.items():
        figures.add(f"{title}, {outcome}", count)
    if len(tally.refused) > 1:
        figures.times(f"{title}, a refusal", tally.refused)
    figures.add(f"{title}, cores that the load client used", tally.client_seconds / tally.seconds)
    return _rate(tally)
