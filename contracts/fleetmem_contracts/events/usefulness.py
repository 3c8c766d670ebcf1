"""What agents have reported of a memory's use."""

from statistics import fmean

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import Part, State


class Opinion(Part):
    value: float
    """From -1 to 1, however many reports stand behind it."""
    recalls: list[tuple[int, str]]
    """The latest recalls reported on, oldest first: each one's time in milliseconds and the start of its id."""


class Usefulness(State):
    """Subject: `usefulness.<tenant>.<memory id>`."""

    aggregate = "usefulness"
    verbs = ("reported", "undone")

    memory: str
    opinions: dict[str, Opinion]
    """By principal, the latest to report last."""
    floor: int = 0
    """Recalls up to this time no longer count, since an opinion that knew of them was dropped."""

    @property
    def value(self) -> float:
        """From -1 to 1: the mean of the middle half of the opinions, drawn toward 0 while there are few.

        So up to a quarter of those who report cannot pull it beyond what the others say.
        """
        values = sorted(opinion.value for opinion in self.opinions.values() if opinion.value)
        count, trimmed = len(values), len(values) // 4
        return fmean(values[trimmed : count - trimmed]) * count / (count + 0.5) if values else 0.0

    @classmethod
    def subject(cls, tenant: str, memory: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, memory)
