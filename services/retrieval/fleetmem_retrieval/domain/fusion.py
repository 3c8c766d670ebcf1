"""Weighted reciprocal rank fusion of the arms' matches, and of the signals."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from fleetmem_contracts.operations.reading import Arm, Signal
from fleetmem_index.ports import Facts, Match
from fleetmem_retrieval.domain import signals
from fleetmem_retrieval.domain.signals import Name, Span

SIGNALS: tuple[Name, ...] = get_args(Name)
DEPTH: Mapping[Arm, int] = {"keyword": 50, "vector": 100}
"""How many matches each arm gives at least, if it has them."""

_K = 10
_SESSION_WEIGHT = 0.5
_UNSEEN = 1.25
"""A term that no match holds is rarer than any that one does."""

Scores = dict[str, float]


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
    def rarities(self) -> Scores:
        """Of the query's terms, each times its weight."""
        terms = self.asked.terms
        seen = {
            term: weight
            for match in self.arms.get("keyword", ())
            for term, (weight, _) in match.terms.items()
        }
        unseen = _UNSEEN * max((weight / terms[term][1] for term, weight in seen.items()), default=1)
        weights = {own: weight * unseen for own, weight in terms.values()}
        return weights | {terms[term][0]: weight for term, weight in seen.items()}

    @cached_property
    def lifts(self) -> Scores:
        """How far each cosine is above that of the crowd."""
        matches = self.arms.get("vector", ())
        floor = min([self.asked.unrelated_below, *(match.score for match in matches[: DEPTH["vector"]])])
        return {match.id: match.score - floor for match in matches}

    def loans(self) -> Iterator[tuple[str, str, float]]:
        """Each lender, a turn near it, and the share that this turn gets."""
        turns = sorted(self.threads, key=lambda turn: (turn.facts["thread"], turn.order))
        places = {turn.id: place for place, turn in enumerate(turns)}
        for lender in self.lenders:
            if (place := places.get(lender.id)) is None:
                continue
            first = max(place - signals.REACH, 0)
            for distance, turn in enumerate(turns[first : place + signals.REACH + 1], first - place):
                if distance and turn.facts["thread"] == lender.facts["thread"]:
                    yield lender.id, turn.id, signals.neighbour(lender.facts, turn.facts, distance)


@dataclass
class Ranking:
    """With some of the signals. Making one does all the work."""

    evidence: Evidence
    using: Collection[Name]
    measures: defaultdict[str, Scores] = field(default_factory=lambda: defaultdict(dict))
    """What each signal measured, where it had anything to measure."""

    def __post_init__(self) -> None:
        self._facts: dict[str, Facts] = {id_: match.facts for id_, match in self.evidence.matches.items()}
        for id_, value in self.evidence.usefulness.items():
            self._facts[id_] = {**self._facts[id_], "usefulness": value}
        self._loans = list(self.evidence.loans()) if "neighbours" in self.using else []
        self._leaders: dict[object, str] = {}
        self._standing = self._priors()
        self.arms: dict[Arm, Scores] = {"keyword": self._keyword(), "vector": self._vector()}
        self.scores = dict(self.arms["vector"])
        for id_, score in self.arms["keyword"].items():
            self.scores[id_] = self.scores.get(id_, 0.0) + score
        self._add_sessions()
        self._lower_other_speakers()
        self._add_dates()

    def best(self) -> list[str]:
        """A tie goes to the better standing, then to the keyword arm."""
        keyword = self.arms["keyword"]
        return sorted(
            self.scores, key=lambda id_: (-self.scores[id_], -self._standing[id_], -keyword.get(id_, 0))
        )

    def lenders_to(self, ids: Collection[str]) -> set[str]:
        """The other turns on which the scores of these depend."""
        lenders = {lender for lender, borrower, _ in self._loans if borrower in ids}
        threads = (self._facts[id_].get("thread") for id_ in ids)
        return lenders | {self._leaders[thread] for thread in threads if thread in self._leaders}

    def matched_by(self, id_: str) -> list[Arm]:
        return [arm for arm, scores in self.arms.items() if id_ in scores]

    def is_weak(self, id_: str) -> bool:
        """Neither it nor a turn that lent to it holds enough of the query, or is near enough in meaning."""
        return not self._related & {id_, *(lender for lender, borrower, _ in self._loans if borrower == id_)}

    @cached_property
    def _related(self) -> set[str]:
        evidence = self.evidence
        rarities, floor = list(evidence.rarities.values()), evidence.asked.unrelated_below
        return {match.id for match in evidence.arms.get("vector", ()) if match.score >= floor} | {
            match.id
            for match in evidence.arms.get("keyword", ())
            if sum(weight for weight, _ in match.terms.values()) >= signals.enough(rarities, 0.5)
        }

    def _priors(self) -> Scores:
        now, standing = self.evidence.asked.now, dict.fromkeys(self._facts, 0.0)
        for name, prior in signals.PRIORS.items():
            if name in self.using:
                for id_, facts in self._facts.items():
                    if share := prior(facts, now):
                        self.measures[name][id_] = share
                        standing[id_] += share
        return standing

    def _keyword(self) -> Scores:
        """A neighbour lends term by term, so only a term that a turn lacks adds much to it."""
        own = {match.id: match.terms for match in self.evidence.arms.get("keyword", ())}
        terms = dict(own)
        for lender, borrower, share in self._loans:
            if lender in own:
                merged = terms[borrower] = dict(terms.get(borrower, ()))
                for term, (weight, score) in own[lender].items():
                    held = merged.get(term, (0.0, 0.0))
                    merged[term] = (max(held[0], share * weight), max(held[1], share * score))
        sums = {
            id_: [sum(column) for column in zip(*held.values(), strict=True)] for id_, held in terms.items()
        }
        scores = _reciprocal({id_: score * (1 + self._standing[id_]) for id_, (_, score) in sums.items()})
        if "coverage" in self.using:
            rarities = list(self.evidence.rarities.values())
            for id_, (held_weight, _) in sums.items():
                self.measures["coverage"][id_] = factor = signals.coverage(
                    self._facts[id_], held_weight, rarities
                )
                scores[id_] *= factor
        return scores

    def _vector(self) -> Scores:
        own = self.evidence.lifts
        lent: Scores = {}
        for lender, borrower, share in self._loans:
            self.measures["neighbours"][borrower] = max(share, self.measures["neighbours"].get(borrower, 0))
            # Of a long turn, the nearest chunk says little about what comes before or after it.
            lift = share * signals.brevity(self._facts[lender]) * own.get(lender, 0) / 2
            if lift > lent.get(borrower, 0):
                lent[borrower] = lift
        # A prior's share is of half the way from an unrelated text to the query itself.
        scale = (1 - self.evidence.asked.unrelated_below) / 2
        scores = _reciprocal(
            {id_: own.get(id_, 0) + lent.get(id_, 0) + scale * self._standing[id_] for id_ in own | lent}
        )
        if "length" in self.using:
            for id_ in scores:
                if (factor := signals.length(self._facts[id_])) < 1:
                    self.measures["length"][id_] = factor
                    scores[id_] *= factor
        return scores

    def _add_sessions(self) -> None:
        """Sessions are ranked by their nearest turn. A memory outside any is a session of its own."""
        if "session" not in self.using or not self.evidence.lenders:
            return
        lenders = {lender.id for lender in self.evidence.lenders}
        nearest: Scores = {}
        for id_, lift in self.evidence.lifts.items():
            if (thread := self._facts[id_].get("thread")) is None:
                nearest[id_] = lift + self._standing[id_] * abs(lift)
            elif id_ in lenders and thread not in self._leaders:
                nearest[str(thread)], self._leaders[thread] = lift, id_
        sessions = _reciprocal(nearest)
        for id_ in self.scores:
            if score := sessions.get(str(self._facts[id_].get("thread", id_))):
                self.measures["session"][id_] = score
                self.scores[id_] += _SESSION_WEIGHT * score

    def _lower_other_speakers(self) -> None:
        if "speaker" in self.using and (named := self.evidence.asked.speakers):
            for id_ in self.scores:
                if (factor := signals.speaker(self._facts[id_], named)) < 1:
                    self.measures["speaker"][id_] = factor
                    self.scores[id_] *= factor

    def _add_dates(self) -> None:
        """What occurred at a date that the query names is ranked once more, among itself."""
        if "date" in self.using and (spans := self.evidence.asked.spans):
            near = {id_: factor for id_ in self.scores if (factor := signals.date(self._facts[id_], spans))}
            self.measures["date"] = near
            for id_, score in _reciprocal({id_: self.scores[id_] * near[id_] for id_ in near}).items():
                self.scores[id_] += score


def explain(ranking: Ranking, ids: Collection[str]) -> dict[str, list[Signal]]:
    """Plain fusion, then what each signal changes when it is added to those before. They sum to the score."""
    evidence = ranking.evidence
    parts: dict[str, list[Signal]] = {id_: [] for id_ in ids}
    before = Ranking(evidence, ())
    for arm, matches in evidence.arms.items():
        for rank, match in enumerate(matches, 1):
            if match.id in parts:
                gain = before.arms[arm][match.id]
                parts[match.id].append(Signal(signal=arm, rank=rank, value=match.score, contribution=gain))
    using = [name for name in SIGNALS if name in ranking.using]
    for count, name in enumerate(using, 1):
        after = Ranking(evidence, using[:count])
        for id_ in ids:
            gain = after.scores.get(id_, 0) - before.scores.get(id_, 0)
            if gain or id_ in after.measures[name]:
                value = after.measures[name].get(id_, 0)
                parts[id_].append(Signal(signal=name, rank=None, value=value, contribution=gain))
        before = after
    return parts


def _reciprocal(values: Scores) -> Scores:
    """Of equal values, the first given ranks first."""
    return {
        id_: 1 / place
        for place, id_ in enumerate(sorted(values, key=values.__getitem__, reverse=True), _K + 1)
    }
