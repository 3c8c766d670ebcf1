"""Mail. A message is a memory in an annex, and these are what else there is to know of it."""

from typing import Literal, Self, get_args

from pydantic import BaseModel

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import State
from fleetmem_contracts.events.memories import Memory

Priority = Literal["low", "normal", "high", "urgent"]
Runs = tuple[tuple[int, int], ...]
"""Ranges of LOG's sequences: ascending, apart, and with both ends included."""


def at_least(priority: Priority) -> tuple[Priority, ...]:
    priorities = get_args(Priority)
    return priorities[priorities.index(priority) :]


def priority_tag(priority: Priority) -> str:
    return f"priority:{priority}"


def is_news_to(principal: str, message: Memory) -> bool:
    """What one sends is not unread mail, unless it is a note to oneself."""
    annex = message.space.annex
    return annex.parties[1] == principal if annex and annex.parties else message.author != principal


def covers(runs: Runs, seq: int) -> bool:
    return any(first <= seq <= last for first, last in runs)


class Postmark(BaseModel, frozen=True):
    """In the metadata of a message, beside its subject."""

    thread: str
    reply_to: str | None = None
    priority: Priority = "normal"
    wake: bool = True

    @classmethod
    def of(cls, message: Memory) -> Self:
        return cls.model_validate(message.text.metadata)

    @property
    def tags(self) -> list[str]:
        """By which the index finds it."""
        return ["mail", self.thread, priority_tag(self.priority)]


class Marks(State):
    """What one principal has read and archived in one annex. Subject: `marks.<tenant>.<principal>.<space id>`.

    Neighbouring messages share a run, so this stays small and what is unread is found without a scan.
    """

    aggregate = "marks"
    verbs = ("changed",)

    read: Runs = ()
    archived: Runs = ()

    @classmethod
    def subject(cls, tenant: str, principal: str, space: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, principal, space)
