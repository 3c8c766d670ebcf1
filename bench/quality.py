"""Whether the right memories come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from bench import notes
from bench.agents import Agent, Json, Operator
from bench.conversations import Conversation, Turn


def memory_of(turn: Turn) -> Json:
    return {
        "kind": "message",
        "content": turn.content,
        "session": turn.session,
        "speaker": turn.speaker,
        "occurred_at": turn.occurred_at.isoformat(),
    }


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


async def recall_at_ten(operator: Operator, chats: Sequence[Chat], mode: str = "hybrid") -> float:
    await operator.indexed()
    shares = []
    for chat in chats:
        agent = Agent(operator.http, chat.key)
        for question in chat.conversation.questions:
            hits = await agent.recall(question.text, mode=mode)
            shares.append(question.recall(chat.turn_ids[hit["id"]] for hit in hits))
    return fmean(shares)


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
