"""Branches: spaces that read through to others."""

from datetime import datetime

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import Part, State
from fleetmem_contracts.events.spaces import Space


class Ancestor(Part):
    space: Space
    at: datetime
    """It is read as it stood then."""
    fork: str | None
    """Its own fork's id, if it is a branch."""


class Branch(State):
    """Subject: `branch.<tenant>.<space id>`."""

    aggregate = "branch"
    verbs = ("forked", "dropped")

    fork: str
    """New each time that the name is forked."""
    ancestors: list[Ancestor]
    """Its parent first. Empty once it is dropped."""

    def ancestor(self, space: str) -> Ancestor | None:
        return next((each for each in self.ancestors if each.space.id == space), None)

    @classmethod
    def subject(cls, tenant: str, space: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, space)


class Shadow(State):
    """What a branch has done to an inherited memory. Subject: `shadow.<tenant>.<fork>.<memory id>`."""

    aggregate = "shadow"
    verbs = ("cast", "lifted")

    memory: str
    hidden: bool = False
    successor: str | None = None

    @classmethod
    def subject(cls, tenant: str, fork: str, memory: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, fork, memory)
