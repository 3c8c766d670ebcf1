"""Where memories live."""

from fleetmem_contracts.events.envelope import State


class Space(State):
    """Subject: `space.<tenant>.<owner>.<id>`."""

    aggregate = "space"
    verbs = ("opened",)

    id: str
    name: str
    owner: str
