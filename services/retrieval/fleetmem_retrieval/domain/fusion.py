"""Reciprocal rank fusion of the arms' matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fleetmem_contracts.operations.reading import Arm, Signal
from fleetmem_index.ports import Match

_K = 5


@dataclass(slots=True)
class Candidate:
    id: str
    matches: dict[Arm, Match] = field(default_factory=dict)
    signals: list[Signal] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(signal.contribution for signal in self.signals)

    def is_weak(self, unrelated_below: float) -> bool:
        return "keyword" not in self.matches and self.matches["vector"].score < unrelated_below


def fuse(arms: Mapping[Arm, Sequence[Match]]) -> list[Candidate]:
    """Best first. A tie goes to the keyword arm."""
    candidates: dict[str, Candidate] = {}
    for arm, matches in arms.items():
        for rank, match in enumerate(matches, 1):
            candidate = candidates.setdefault(match.id, Candidate(match.id))
            candidate.matches[arm] = match
            candidate.signals.append(
                Signal(signal=arm, rank=rank, value=match.score, contribution=1 / (_K + rank))
            )
    return sorted(candidates.values(), key=lambda candidate: -candidate.score)
