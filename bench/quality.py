"""Whether the right memories come back."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean
from typing import Self

from bench import notes
from bench.agents import Agent, Json, Operator
from bench.conversations import Conversation, Turn
from bench.run import OURS, Run
from fleetmem_retrieval.domain.fusion import SIGNALS


def memory_of(turn: Turn) -> Json:
    return {
        "kind": "message",
        "content": turn.content,
        "session": turn.session,
        "speaker": turn.speaker,
        "occurred_at": turn.occurred_at.isoformat(),
    }


def endless_memories(run: Run) -> Iterator[Json]:
    """The conversations' turns, over and over in new sessions, so that none is a duplicate."""
    return (
        memory_of(replace(turn, session=f"{lap} {chat.name} {turn.session}"))
        for lap in count()
        for chat in run.conversations
        for turn in chat.turns
    )


@dataclass(frozen=True)
class Chat:
    """A conversation in a space of its own."""

    conversation: Conversation
    key: str
    turn_ids: dict[str, str]

    @classmethod
    async def load(cls, operator: Operator, conversation: Conversation) -> Self:
        agent, turns = await operator.agent(), conversation.turns
        ids = await agent.remember_many([memory_of(turn) for turn in turns])
        return cls(conversation, agent.key, {id_: turn.id for id_, turn in zip(ids, turns, strict=True)})


async def recall_at_ten(operator: Operator, chats: Sequence[Chat]) -> float:
    await operator.indexed()

    async def ask(chat: Chat) -> list[float]:
        agent = Agent(operator.http, chat.key)
        return [
            question.recall([chat.turn_ids[hit["id"]] for hit in await agent.recall(question.text)])
            for question in chat.conversation.questions
        ]

    return fmean(share for shares in await asyncio.gather(*map(ask, chats)) for share in shares)


@dataclass(frozen=True)
class NotesScore:
    recall: float
    reciprocal_rank: float
    believed: float
    """Of the answers found, the share not marked weak."""
    unrelated_weak: float
    """Of the queries on another subject, the share with no hits but weak ones."""
    absent_weak: float
    """Likewise, of the engineering queries that no note answers."""


@dataclass(frozen=True)
class Notebook:
    """The project's own notes, in a space."""

    key: str
    ids: list[str]
    queries: list[notes.Query]

    @classmethod
    async def load(cls, operator: Operator) -> Self:
        agent, (texts, queries) = await operator.agent(), notes.load()
        return cls(agent.key, await agent.remember_many([{"content": text} for text in texts]), queries)

    async def score(self, operator: Operator, mode: str = "hybrid") -> NotesScore:
        await operator.indexed()
        agent, ranks, believed = Agent(operator.http, self.key), [], []
        weak: dict[str, list[bool]] = {"none": [], "absent": []}
        for query in self.queries:
            hits = await agent.recall(query.text, mode=mode)
            if query.answer is None:
                weak[query.kind].append(all(hit["weak"] for hit in hits))
                continue
            rank = next((n for n, hit in enumerate(hits, 1) if hit["id"] == self.ids[query.answer]), None)
            ranks.append(1 / rank if rank else 0.0)
            believed += [not hits[rank - 1]["weak"]] if rank else []
        return NotesScore(
            fmean(map(bool, ranks)), fmean(ranks), fmean(believed), fmean(weak["none"]), fmean(weak["absent"])
        )


async def conversations(run: Run) -> None:
    for name, each in run.sets.items():
        title, scores = f"recall@10, {name}", {}
        for side, operator in (await run.operators()).items():
            chats = [await Chat.load(operator, chat) for chat in each[: run.sizes.conversations]]
            scores[side] = run.figures.add(f"{title}, {side}", await recall_at_ten(operator, chats))
        run.figures.ratio(title, scores, OURS, run.release, at_least=1)


async def stand_alone_notes(run: Run) -> None:
    operator = await run.operator()
    notebook = await Notebook.load(operator)
    for mode in ("keyword", "vector", "hybrid"):
        score = await notebook.score(operator, mode)
        run.figures.add(f"recall@10, notes, {mode}", score.recall)
        run.figures.add(f"mean reciprocal rank, notes, {mode}", score.reciprocal_rank)
    run.figures.add("answers not marked weak", score.believed)
    run.figures.add("queries on other subjects with only weak hits", score.unrelated_weak)
    run.figures.add("unanswered engineering queries with only weak hits", score.absent_weak)


async def ablation(run: Run) -> None:
    """Without each signal in turn, and without all. These sets have no trust, importance or feedback to measure."""
    async with run.start("ablation") as started:
        operator = started.operator
        sets = {name: [await Chat.load(operator, each) for each in run.sets[name]] for name in run.sets}
        notebook = await Notebook.load(operator)
    rows = {
        f"without {name}": [name] for name in SIGNALS if name not in ("trust", "importance", "usefulness")
    }
    for row, off in {"every signal": [], **rows, "no signal": list(SIGNALS)}.items():
        async with run.start("ablation", FLEETMEM_SIGNALS_OFF=json.dumps(off)) as started:
            for name, chats in sets.items():
                run.figures.add(f"recall@10, {name}, {row}", await recall_at_ten(started.operator, chats))
            score = await notebook.score(started.operator)
            run.figures.add(f"mean reciprocal rank, notes, {row}", score.reciprocal_rank)
