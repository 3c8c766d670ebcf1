"""What counts in a ranking besides the two arms' order. Each is a function of what the indexes returned."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from fleetmem_index.ports import Facts

Name = Literal[
    "coverage",
    "length",
    "neighbours",
    "session",
    "speaker",
    "date",
    "trust",
    "importance",
    "usefulness",
    "recency",
]
Span = tuple[int, int]
"""From and until, in milliseconds."""

_DAY = 86_400_000
_TRUST = {"verified": 0.15, "candidate": -0.15}
_FULL_TURN_BYTES = 100
_SELF_CONTAINED_BYTES = 400
_LENT = {1: 0.4, 2: 0.5, -1: 0.5, -2: 0.3}
"""By how many turns the borrower comes after the lender."""
_LENT_TO_ANSWER = 0.8
REACH = max(_LENT)


def trust(facts: Facts, now: int) -> float:
    return _TRUST.get(str(facts["trust"]), 0.0)


def importance(facts: Facts, now: int) -> float:
    return 0.3 * (float(facts["importance"]) - 0.5)


def usefulness(facts: Facts, now: int) -> float:
    """From agents' feedback, which is between -1 and 1."""
    return 0.15 * float(facts.get("usefulness", 0))


def recency(facts: Facts, now: int) -> float:
    """Halves every 30 days."""
    return float(0.02 * 0.5 ** (max(now - int(facts["occurred"]), 0) / (30 * _DAY)))


PRIORS: Mapping[Name, Callable[[Facts, int], float]] = {
    "trust": trust,
    "importance": importance,
    "usefulness": usefulness,
    "recency": recency,
}
"""Each gives a small share by which a memory's evidence is raised or lowered, so it settles near ties only."""


def enough(weights: Sequence[float], share: float) -> float:
    """A share of the weight of a query's terms. Of a long query, as much as two of its rarest will do."""
    return min(share * sum(weights), 2 * max(weights))


def coverage(facts: Facts, held: float, weights: Sequence[float]) -> float:
    """The weight of a keyword match: a chance word in common is no reason to pass what matches by meaning.

    A note stands alone, so it needs more of the query than a turn does. With all of it, either outweighs
    the vector arm, to which identifiers look alike.
    """
    if held > 0.999 * sum(weights):
        return 1.5
    return min(held / enough(weights, 0.4 if "thread" in facts else 2 / 3), 1.0) ** 3


def length(facts: Facts) -> float:
    """The weight of a vector match. A turn such as "Great, thanks!" is near to every query."""
    return min(int(facts["bytes"]) / _FULL_TURN_BYTES, 1.0) if "thread" in facts else 1.0


def neighbour(lender: Facts, borrower: Facts, distance: int) -> float:
    """The share of a turn's evidence that a turn near it gets. A long one speaks for itself."""
    share = _LENT_TO_ANSWER if distance == 1 and lender["asks"] else _LENT[distance]
    return share * brevity(borrower)


def brevity(facts: Facts) -> float:
    return min(_SELF_CONTAINED_BYTES / int(facts["bytes"]), 1.0)


def speaker(facts: Facts, named: frozenset[str]) -> float:
    """A factor on the score, which lowers what others said."""
    known_as = str(facts.get("speaker", "")).split()
    return 0.5 if known_as and named.isdisjoint(known_as) else 1.0


def around(span: Span) -> Span:
    """A day earlier for time zones, and a week later since events are told of afterwards."""
    return span[0] - _DAY, span[1] + 7 * _DAY


def date(facts: Facts, spans: Sequence[Span]) -> float:
    time = int(facts["occurred"])
    if any(start <= time < end for start, end in spans):
        return 1.0
    return 0.5 if any(start <= time < end for start, end in map(around, spans)) else 0.0
