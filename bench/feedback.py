"""A simulated fleet that learns which of two similar answers is right."""

import asyncio
import random
from collections.abc import Sequence
from statistics import fmean

from bench import notes
from bench.agents import Agent, Operator
from bench.run import Run

_FLEETS = 5
_AGENTS = 5
_QUESTIONS = 30
_ROUNDS = 5
_ADVICE = ("If it goes wrong, restart the worker.", "If it goes wrong, clear the cache.")

Question = tuple[str, str]
"""A query, and the id of its right answer."""


async def feedback(run: Run) -> None:
    operator = await run.operator()
    for liars in (0, _AGENTS // 5):
        name = f"Top-1 accuracy, {liars} of {_AGENTS} agents lying"
        fleets = [await _learning(operator, seed, liars) for seed in range(_FLEETS)]
        first, *between, last = zip(*fleets, strict=True)
        run.figures.add(f"{name}, at first", fmean(first))
        for number, accuracies in enumerate(between, 1):
            run.figures.add(f"{name}, after round {number}", fmean(accuracies))
        run.figures.at_least(f"{name}, after round {_ROUNDS}", fmean(last), 0.9)
        run.figures.add(f"{name}, of the worst fleet then", min(last))


async def _learning(operator: Operator, seed: int, liars: int) -> list[float]:
    """A fleet's accuracy at first, and after each round."""
    agents, questions = await _fleet(operator, seed)
    accuracies = [await _accuracy(agents[0], questions)]
    for _ in range(_ROUNDS):
        await asyncio.gather(*(_work(agent, questions, n < liars) for n, agent in enumerate(agents)))
        accuracies.append(await _accuracy(agents[0], questions))
    return accuracies


async def _fleet(operator: Operator, seed: int) -> tuple[list[Agent], list[Question]]:
    """Each note is stored twice, with other advice. Which is right is drawn by lot."""
    tenant = (await (await operator.agent()).call("whoami"))["tenant"]
    agents = [
        await operator.agent(tenant, f"agent-{n}", rooms=["fleet"], default_space="room:fleet")
        for n in range(_AGENTS)
    ]
    texts, queries = notes.load()
    asked = {
        query.answer: query.text for query in queries if query.kind == "ask" and query.answer is not None
    }
    lot, questions = random.Random(seed), []
    for note, query in lot.sample(sorted(asked.items()), _QUESTIONS):
        ids = await agents[0].remember_many([{"content": f"{texts[note]} {advice}"} for advice in _ADVICE])
        questions.append((query, lot.choice(ids)))
    await operator.indexed()
    return agents, questions


async def _work(agent: Agent, questions: Sequence[Question], lies: bool) -> None:
    """It tries the first hit, and reports how that went."""
    for query, right in questions:
        recalled = await agent.call("recall", query=query, limit=1)
        tried = recalled["hits"][0]["id"]
        outcome = 1 if (tried == right) != lies else -1
        await agent.call("feedback", recall_id=recalled["recall_id"], ids=[tried], outcome=outcome)


async def _accuracy(agent: Agent, questions: Sequence[Question]) -> float:
    firsts = [(await agent.recall(query, limit=1))[0]["id"] == right for query, right in questions]
    return sum(firsts) / len(firsts)
