"""For a memory that is served, the newer ones that may replace it, while nobody has settled that."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.operations.excerpts import Excerpt
from fleetmem_contracts.operations.reading import Filters
from fleetmem_retrieval.domain.budget import excerpt
from fleetmem_retrieval.domain.wording import Wording
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.judging import Judged
from fleetmem_store.domain.judging import can_overlap
from fleetmem_store.overlaps import pairs_of

_SHOWN = 2
_STEPS = 2
"""Pairs that are followed in a row, since what replaced a memory may have been replaced in turn."""
_FOLLOWED = 8
"""Of the pairs that lead on from one memory."""
_WORTH = 0.1
"""The least weight, times the square of its hit's share of the best score, that is worth a reader's tokens."""
_MATCHING, _ENDING = 0.2, 0.25
"""What a note's weight gains, besides its likeness, by matching the query as the best hit does, and by
telling of an end."""
_STATED = 2.0
"""Stands for the likeness where someone has said so: by a correction, a proposal or a link."""
_FADING = 0.9

_Leads = dict[str, float]
"""Newer memories, each with how likely it is to replace the one that it was reached from."""


async def later_of(
    gate: Gate,
    memories: Sequence[Memory],
    given: Filters,
    query: str | None,
    scores: Mapping[str, float] | None = None,
    in_view: Collection[str] = (),
) -> dict[str, list[Excerpt]]:
    """By id, the likeliest first. They are judged at the time that is asked for, and by no other filter.

    `scores` say how well each memory matches the query, as a share of the best. `in_view`: the first hits.
    """
    when = Filters.model_construct(as_of=given.as_of, known_at=given.known_at)
    starts = [memory for memory in memories if can_overlap(memory)]
    found: dict[str, dict[str, tuple[float, Judged]]] = {memory.id: {} for memory in starts}
    level = [(memory, memory, _STATED) for memory in starts]
    for _ in range(_STEPS):
        leads = await _leads(gate, list({each.id: each for _, each, _ in level}.values()))
        await gate.judge_all(list({identity for own in leads.values() for identity in own}))
        reached, level = level, []
        for start, memory, so_far in reached:
            for identity, likeness in leads[memory.id].items():
                for judged in await gate.beside([identity], when, follow=True):
                    newer, weight = judged.memory, min(so_far, likeness)
                    is_later = likeness == _STATED or newer.last_occurred_at >= memory.last_occurred_at
                    if is_later and newer.id != start.id and newer.id not in found[start.id]:
                        worth = _worth(weight, start, newer, scores)
                        if worth >= _WORTH:
                            found[start.id][newer.id] = worth, judged
                            level.append((start, newer, min(weight, 1) * _FADING))
    best = {start: _chosen(own.values(), in_view) for start, own in found.items()}
    views = await gate.release([judged for own in best.values() for judged in own], query)
    shown = {view.id: excerpt(view) for view in views if view.content is not None}
    return {
        start: [shown[each.memory.id] for each in own if each.memory.id in shown]
        for start, own in best.items()
    }


def _chosen(weighed: Iterable[tuple[float, Judged]], in_view: Collection[str]) -> list[Judged]:
    """The likeliest. After it, a mere guess that the reader has in view gives way to one that is news.

    Of notes that repeat each other, only one takes a place.
    """
    distinct: dict[object, tuple[float, Judged]] = {}
    for worth, judged in sorted(weighed, key=lambda each: -each[0]):
        distinct.setdefault(Wording(judged.memory.text.content).key or judged.memory.id, (worth, judged))
    likeliest = list(distinct.values())
    others = sorted(likeliest[1:], key=lambda each: each[0] < _STATED and each[1].memory.id in in_view)
    return [judged for _, judged in (*likeliest[:1], *others)][:_SHOWN]


def _worth(likeness: float, start: Memory, newer: Memory, scores: Mapping[str, float] | None) -> float:
    if likeness == _STATED:
        return likeness
    # With no query, as in a briefing, each note matters as much as any.
    share, matching = (1, 0) if scores is None else (scores[start.id], scores.get(newer.id, 0))
    ending = newer.body is not None and Wording(newer.text.content).tells_of_an_end
    return share**2 * (likeness + _MATCHING * matching + _ENDING * ending)


async def _leads(gate: Gate, memories: Sequence[Memory]) -> dict[str, _Leads]:
    pairs, found = await pairs_of(gate.log, [memory.id for memory in memories]), {}
    for memory in memories:
        leads: _Leads = {}
        settled = set()
        for pair in pairs[memory.id]:
            other = pair.newer if pair.older == memory.id else pair.older
            if pair.older == memory.id and pair.proposal and pair.proposal.says == "replaces":
                leads[other] = _STATED
            elif pair.verdict:
                settled.add(other)
                if pair.verdict.says == "same" and (successor := await _successor(gate, other)):
                    leads[successor] = _STATED
            elif pair.older == memory.id:
                leads[other] = pair.likeness
        for _, linked in await gate.links(memory, ["contradicts"]) if memory.links else ():
            if linked.memory.last_occurred_at >= memory.last_occurred_at and linked.memory.id not in settled:
                leads[linked.memory.id] = _STATED
        if memory.superseded_by:
            leads = {memory.superseded_by: _STATED}
        found[memory.id] = dict(sorted(leads.items(), key=lambda each: -each[1])[:_FOLLOWED])
    return found


async def _successor(gate: Gate, identity: str) -> str | None:
    """What has replaced a memory has also replaced those that say the same."""
    [judged] = await gate.judge_all([identity])
    return judged.memory.superseded_by if judged and not judged.withheld else None
