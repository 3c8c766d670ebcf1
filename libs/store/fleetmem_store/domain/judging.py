"""Whose verdicts apply, and which still count."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.chat_model import is_profile_summary
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.overlaps import Overlap, Relationship
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.fields import Kind
from fleetmem_store.domain.rulebook import Rulebook

SERVICE = "fleetmem"
"""The principal that finds pairs, and that judges those of which the rules are sure."""
OVERLAPPING: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind not in ("message", "handoff"))
"""A turn is a record of what was said, and a handoff is closed by the next one."""


@dataclass(frozen=True, slots=True)
class Judge:
    """A caller who may write in a space."""

    caller: Caller
    is_open: bool
    """Whether a writer's verdict on another's memory applies there."""

    def decides(self, says: Relationship, older: Memory, newer: Memory) -> bool:
        """Whether its verdict applies. If not, it is a proposal. Grouping can hide either memory."""
        return self.may_replace(older) and (says != "same" or self.may_replace(newer))

    def may_replace(self, memory: Memory) -> bool:
        if self.caller.has("reviewer") or memory.author == self.caller.principal:
            return True
        return self.is_open and memory.trust != "verified"


def can_overlap(memory: Memory) -> bool:
    """A passage holds several statements, and is replaced only with its document."""
    return memory.kind in OVERLAPPING and not (
        memory.space.annex or memory.passage or is_profile_summary(memory)
    )


def may_overlap(identity: Callable[[str], str], about: str | None, other: str | None) -> bool:
    """Not where they are about two different subjects. `identity` makes a label and its pseudonym the same."""
    return about is None or other is None or identity(about) == identity(other)


def reader_of(tenant: str, space: Space, principal: str) -> Caller:
    """For background work: a reader who reaches that space and no other."""
    return Caller(
        tenant=tenant,
        principal=space.owner or principal,
        role="reader",
        rooms=() if space.owner else (space.name,),
        spaces=(space.name,),
    )


def in_force(pair: Overlap, rules: Rulebook) -> Overlap:
    """Without what a quarantined judge said."""
    said = {"verdict": pair.verdict, "proposal": pair.proposal}
    void = [name for name, each in said.items() if each and rules.distrusts(each.judge, each.at)]
    return pair.replace(**dict.fromkeys(void)) if void else pair
