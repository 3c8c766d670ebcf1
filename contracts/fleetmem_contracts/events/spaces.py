"""Where memories live."""

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import State


class Space(State):
    """Subject: `space.<tenant>.<owner>.<id>`."""

    aggregate = "space"
    verbs = ("opened", "erased")

    id: str
    name: str
    owner: str | None
    """None for a room, which has an aggregate of its own."""

    def subject(self, tenant: str) -> str:
        return subjects.aggregate(self.aggregate, tenant, self.owner or "", self.id)
