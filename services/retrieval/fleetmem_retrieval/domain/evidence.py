"""What the indexes returned for a query, laid out for ranking: each memory is a row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetmem_contracts.operations.reading import Arm
from fleetmem_index.ports import Match
from fleetmem_retrieval.domain import signals
from fleetmem_retrieval.domain.signals import Columns, Span

DEPTH: Mapping[Arm, int] = {"keyword": 50, "vector": 100}
"""How many matches each arm gives at least, if it has them."""

_UNSEEN = 1.25
"""A term that no match holds is rarer than any that one does."""

Rows = NDArray[np.intp]


class Loan(NamedTuple):
    """The rows of a turn and of a turn near it, and the share of the first's evidence that the second gets."""

    lender: int
    borrower: int
    share: float


@dataclass(frozen=True)
class Asked:
    """What a query says, in the indexes' vocabulary."""

    terms: Mapping[str, tuple[str, float]]
    """From a term as a space's index knows it, to the query's own term and its weight."""
    speakers: frozenset[str]
    spans: Sequence[Span]
    now: int
    unrelated_below: float


@dataclass(frozen=True)
class Evidence:
    asked: Asked
    arms: Mapping[Arm, Sequence[Match]]
    """Best first."""
    lenders: Sequence[Match] = ()
    """Turns that may count for other turns."""
    threads: Sequence[Match] = ()
    """The turns around them."""
    usefulness: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def matches(self) -> dict[str, Match]:
        """For a memory that both arms found, the vector arm's."""
        found = (*self.threads, *self.arms.get("keyword", ()), *self.arms.get("vector", ()))
        return {match.id: match for match in found}

    @cached_property
    def ids(self) -> list[str]:
        """By row."""
        return list(self.matches)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def rows(self, matches: Iterable[Match]) -> Rows:
        row_of = self.row_of
        return np.array([row_of[match.id] for match in matches], np.intp)

    @cached_property
    def facts(self) -> Columns:
        rows = [match.facts for match in self.matches.values()]
        for id_, value in self.usefulness.items():
            rows[self.row_of[id_]] = {**self.matches[id_].facts, "usefulness": value}
        return Columns(rows)

    @cached_property
    def rarities(self) -> list[float]:
        """Of the query's terms, each times its weight."""
        terms = self.asked.terms
        seen = {
            term: weight
            for match in self.arms.get("keyword", ())
            for term, (weight, _) in match.terms.items()
        }
        unseen = _UNSEEN * max((weight / terms[term][1] for term, weight in seen.items()), default=1)
        weights = {own: weight * unseen for own, weight in terms.values()}
        return list((weights | {terms[term][0]: weight for term, weight in seen.items()}).values())

    @cached_property
    def lifts(self) -> dict[str, float]:
        """How far each vector match's cosine is above that of an unrelated text."""
        matches = self.arms.get("vector", ())
        floor = min([self.asked.unrelated_below, *[match.score for match in matches[: DEPTH["vector"]]]])
        return {match.id: match.score - floor for match in matches}

    @cached_property
    def loans(self) -> list[Loan]:
        if not self.threads:
            return []
        turns = sorted([(turn.facts["thread"], turn.order, self.row_of[turn.id]) for turn in self.threads])
        places = {row: place for place, (_, _, row) in enumerate(turns)}
        brevity: list[float] = signals.brevity(self.facts).tolist()
        loans = []
        for lender in self.lenders:
            own, facts = self.row_of[lender.id], lender.facts
            if (place := places.get(own)) is None:
                continue
            first = max(place - signals.REACH, 0)
            near = turns[first : place + signals.REACH + 1]
            for distance, (thread, _, row) in enumerate(near, first - place):
                if distance and thread == facts["thread"]:
                    loans.append(Loan(own, row, signals.neighbour(facts, distance) * brevity[row]))
        return loans
