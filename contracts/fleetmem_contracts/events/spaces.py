"""Where memories live."""

from typing import Literal

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import Part, State

Purpose = Literal["mail", "tasks", "skills"]


class Annex(Part):
    """Marks a space that holds the text of mail, tasks or skills. No name leads to it, so no recall does."""

    purpose: Purpose
    room: str | None = None
    """The id of the room whose members reach it, and whose name it bears."""
    parties: tuple[str, ...] | None = None
    """Otherwise: the sender and the recipient of this one memory. With neither, the whole tenant reaches it."""


class Space(State):
    """Subject: `space.<tenant>.<owner>.<id>`."""

    aggregate = "space"
    verbs = ("opened", "erased")

    id: str
    name: str
    owner: str | None
    """None for a room, which has an aggregate of its own, and for an annex."""
    annex: Annex | None = None

    @property
    def purpose(self) -> Purpose | None:
        return self.annex.purpose if self.annex else None

    @property
    def scope(self) -> str:
        """The id under which a rejection holds here. A room and its annexes have the same."""
        return (self.annex and self.annex.room) or self.id

    @property
    def room_name(self) -> str | None:
        """Of the room that it is, or is an annex of."""
        return self.name if (self.annex.room if self.annex else self.owner is None) else None

    def subject(self, tenant: str) -> str:
        return subjects.aggregate(self.aggregate, tenant, self.owner or "", self.id)
