"""What agents have reported of a memory's use."""

from pydantic import BaseModel

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import State


class Opinion(BaseModel, frozen=True):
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
        """From -1 to 1: the mean opinion, drawn toward 0 while there are few."""
        values = [opinion.value for opinion in self.opinions.values() if opinion.value]
        return sum(values) / (len(values) + 0.5)

    @classmethod
    def subject(cls, tenant: str, memory: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, memory)
