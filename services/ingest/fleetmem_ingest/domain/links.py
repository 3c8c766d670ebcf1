"""Decisions on links. Each end holds the link, and it counts only while both do."""

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Link, Memory
from fleetmem_contracts.ids import space_of
from fleetmem_ingest.domain.changes import Change

MAX_LINKS = 200
MAX_FROM_OUTSIDE = MAX_LINKS // 2
"""To a room's memory from other spaces, so that those who only read the room cannot use up its links."""


def add(memory: Memory, link: Link) -> Change[Memory] | None:
    if link.source == link.target:
        raise FleetmemError("invalid", "target: must be another memory.")
    if memory.is_forgotten:
        raise FleetmemError("conflict", f"{memory.id} was forgotten, so it cannot be linked.")
    if memory.held(link):
        return None
    if len(memory.links) >= MAX_LINKS:
        raise FleetmemError("too_large", f"{memory.id} is at the limit of {MAX_LINKS} links.")
    if _is_from_outside(memory, link) and (
        sum(_is_from_outside(memory, each) for each in memory.links) >= MAX_FROM_OUTSIDE
    ):
        raise FleetmemError(
            "too_large", f"{memory.id} is at the limit of {MAX_FROM_OUTSIDE} links from outside its room."
        )
    return Change("linked", memory.replace(links=[*memory.links, link]))


def remove(memory: Memory, link: Link, caller: Caller) -> Change[Memory] | None:
    if (held := memory.held(link)) is None:
        return None
    if held.author != caller.principal and not caller.has("reviewer"):
        raise FleetmemError("forbidden", "Only its author or a reviewer may take that link away.")
    return Change("unlinked", memory.replace(links=[each for each in memory.links if each != held]))


def _is_from_outside(memory: Memory, link: Link) -> bool:
    return memory.space.owner is None and space_of(link.source) != memory.space.id
