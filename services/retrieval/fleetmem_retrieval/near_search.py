"""Searches both indexes for the memories that one note may replace or repeat."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Literal

from fleetmem_contracts.comparisons import Pairs
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.operations.reading import Arm, Degradation, Filters
from fleetmem_index.ports import Filter, LexicalIndex, Match, Number, VectorIndex, Vectors
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.filters import When, all_filters, corpus_of, index_filter
from fleetmem_retrieval.domain.likeness import likenesses
from fleetmem_retrieval.domain.wording import Wording
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import Reading, StageFailed
from fleetmem_retrieval.judging import Judged
from fleetmem_store.domain.judging import OVERLAPPING, can_overlap, may_overlap
from fleetmem_text.analysis import query_terms

MAX_PAIRS = 2
_DEPTH, _SECOND_DEPTH = 16, 100
_CROWDED = _DEPTH // 2
"""So many refused nominees may have pushed an active memory out of an arm's best."""
_TERMS = 32
_IN_ONE_TURN = 0.15
"""The least likeness of two facts from one turn: people list several things more often than they correct themselves."""

Nearest = list[tuple[Judged, float]]
_Search = Callable[[Filter, int], Awaitable[list[Match]]]


@dataclass(frozen=True, slots=True)
class NewNote:
    id: str
    space: Space
    text: str
    about: str | None
    occurred_at: datetime
    turns: Sequence[str] = ()
    """Those that it was extracted from."""

    def is_listed_with(self, other: Memory, likeness: float) -> bool:
        return bool(self.turns) and set(self.turns) == set(other.sources) and likeness < _IN_ONE_TURN


@dataclass
class NearSearch:
    """For one note. An arm that fails is named in `degraded`, and the other goes on."""

    context: Context
    gate: Gate
    note: NewNote
    spaces: Sequence[str]
    before: int | None = None
    """Only what was recorded up to this sequence."""
    degraded: list[Degradation] = field(default_factory=list)
    _searches: list[tuple[Reading[Any], _Search]] = field(default_factory=list, init=False)

    async def by_meaning(self, vector: Vectors, reading: Reading[VectorIndex]) -> list[Match]:
        return await self._begin(reading, partial(reading.index.search, vector))

    async def by_keyword(self, reading: Reading[LexicalIndex]) -> list[Match]:
        terms = {hashed: weight for hashed, (_, weight) in self._terms.items()}
        return await self._begin(reading, partial(reading.index.search, terms))

    async def unless_failed(self, arm: Awaitable[list[Match]]) -> list[Match] | None:
        try:
            return await arm
        except StageFailed as failure:
            self.degraded.append(failure.degradation)
            return None

    async def nearest(
        self, arms: dict[Arm, list[Match] | None], count: int, without: str | None = None
    ) -> Nearest:
        """A fact's corrected versions, or what a branch does not see, can fill both arms. Then it looks further."""
        found, refused = await self._admit(arms, count, without)
        if refused < _CROWDED:
            return found
        states: list[When | Literal["live"]] = ["live", "true"] if self.gate.inheritance.through else ["live"]
        wider = dict(arms)
        for reading, search in self._searches:
            if (first := arms[reading.arm]) is not None:
                more = await self.unless_failed(self._nominate(reading, search, states, _SECOND_DEPTH))
                wider[reading.arm] = list({match.id: match for match in (*first, *(more or ()))}.values())
        return (await self._admit(wider, count, without))[0]

    async def _admit(
        self, arms: dict[Arm, list[Match] | None], count: int, without: str | None
    ) -> tuple[Nearest, int]:
        """With how many the gate refused on the way."""
        gate, note, refused = self.gate, self.note, 0
        alike = likenesses(arms, self._terms, self.context.indexes.embedder.unrelated_below)
        nominees = [each for each in alike if each not in (note.id, without)]
        found: Nearest = []
        while nominees and (missing := count - len(found)):
            batch, nominees = nominees[:missing], nominees[missing:]
            admitted = await gate.admit_all(batch, Filters(), "active")
            refused += admitted.count(None)
            found += (
                (judged, alike[judged.memory.id])
                for judged in admitted
                if judged
                and can_overlap(judged.memory)
                and may_overlap(gate.identity, note.about, judged.memory.text.about)
                and not note.is_listed_with(judged.memory, alike[judged.memory.id])
            )
        return found, refused

    def pairs(self, nearest: Nearest) -> Pairs:
        """A branch's memory makes none with what it inherits."""
        note, found = self.note, Pairs()
        own = [(judged.memory, alike) for judged, alike in nearest if judged.memory.space.id == note.space.id]
        for other, alike in own[:MAX_PAIRS]:
            ends = (other.id, note.id) if other.last_occurred_at <= note.occurred_at else (note.id, other.id)
            pair = Overlap(older=ends[0], newer=ends[1], likeness=round(alike, 3))
            (
                found.repeats if Wording(note.text).repeats(Wording(other.text.content)) else found.pairs
            ).append(pair)
        return found

    @cached_property
    def _terms(self) -> dict[str, tuple[str, float]]:
        """From a term as a space's index knows it, to the note's own term and its weight."""
        terms = dict(list(query_terms(self.note.text).items())[:_TERMS])
        hashed = self.context.indexes.vocabulary.terms
        return {
            name: term
            for space in self.spaces
            for name, term in zip(hashed(space, terms), terms.items(), strict=True)
        }

    async def _begin(self, reading: Reading[Any], search: _Search) -> list[Match]:
        self.degraded += reading.lag
        self._searches.append((reading, search))
        return await self._nominate(reading, search, [self.gate.inheritance.active], _DEPTH)

    async def _nominate(
        self, reading: Reading[Any], search: _Search, states: Sequence[When | Literal["live"]], depth: int
    ) -> list[Match]:
        found: dict[str, Match] = {}
        for when in states:
            for where in self._filters(when):
                found |= {match.id: match for match in await reading.ask(search(where, depth))}
        return list(found.values())

    def _filters(self, when: When | Literal["live"]) -> Iterator[Filter]:
        """Those about the same subject are asked for apart, since others' notes may be worded more alike."""
        gate, vocabulary = self.gate, self.context.indexes.vocabulary
        tenant, inherits = gate.caller.tenant, bool(gate.inheritance.through)
        for about in dict.fromkeys((gate.caller.about, gate.caller.about or self.note.about)):
            filters = Filters.model_construct(about=about, kinds=list(OVERLAPPING))
            where = index_filter(vocabulary, tenant, self.spaces, filters, when, gate.now)
            ranges: dict[Number, tuple[int | None, int | None]] = {
                **where.ranges,
                "order": (None, self.before),
            }
            where = replace(where, ranges=ranges, corpus=corpus_of(vocabulary, gate.caller))
            yield from all_filters(vocabulary, tenant, where, filters, inherits=inherits)
