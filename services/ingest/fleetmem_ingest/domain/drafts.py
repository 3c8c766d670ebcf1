"""From a caller's arguments to the memory that they ask for."""

from datetime import datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Body, Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.operations.overlaps import Correct
from fleetmem_contracts.operations.writing import Remember, Revise
from fleetmem_ingest.domain.memories import check_revisable, first_trust

_OF_BODY = ("tags", "metadata", "about", "session", "speaker")
_OF_MEMORY = ("importance", "occurred_at", "valid_from", "valid_until", "expires_at")


def draft(memory_id: str, space: Space, caller: Caller, given: Remember, now: datetime) -> Memory:
    if given.valid_from and given.valid_until and given.valid_until <= given.valid_from:
        raise FleetmemError("invalid", "valid_until: must be later than valid_from.")
    occurred_at = given.occurred_at or now
    return Memory(
        id=memory_id,
        space=space,
        kind=given.kind,
        author=caller.principal,
        origin=caller.origin,
        trust=first_trust(caller.origin),
        importance=given.importance,
        occurred_at=occurred_at,
        recurred_at=tuple(sorted(set(getattr(given, "recurred_at", ())) - {occurred_at})),
        recorded_at=now,
        valid_from=given.valid_from or min(occurred_at, now, given.valid_until or now),
        valid_until=given.valid_until,
        expires_at=given.expires_at,
        supersedes=given.supersedes,
        sources=[source for source in dict.fromkeys(given.sources) if source != memory_id],
        body=Body(
            content=given.content,
            tags=list(dict.fromkeys(given.tags)),
            metadata=given.metadata,
            about=given.about,
            session=given.session,
            speaker=given.speaker,
        ),
    )


def revision(old: Memory, given: Revise, now: datetime, branch: str | None = None) -> Remember:
    """What the old memory said about itself carries over."""
    check_revisable(old)
    return Remember.model_construct(
        {"content", "valid_from"} & given.model_fields_set,
        content=given.content,
        space=branch,
        kind=old.kind,
        importance=old.importance,
        occurred_at=old.occurred_at if old.kind == "message" else None,
        valid_from=given.valid_from or now,
        expires_at=_expiry_ahead(old, now),
        supersedes=old.id,
        sources=old.sources,
        **{name: getattr(old.text, name) for name in _OF_BODY},
    )


def with_updates(successor: Memory, old: Memory) -> Memory:
    """A revision's draft, with the old memory's values of all that `update_memory` can change."""
    return successor.replace(
        body=successor.text.replace(tags=old.text.tags, metadata=old.text.metadata),
        importance=old.importance,
        expires_at=_expiry_ahead(old, successor.recorded_at),
    )


def _expiry_ahead(old: Memory, now: datetime) -> datetime | None:
    return old.expires_at if old.expires_at and old.expires_at > now else None


def correction(old: Memory, given: Correct, caller: Caller, now: datetime) -> Remember:
    """As a revision. But a teammate's word is its own: it does not fall with what the old one was derived from."""
    wanted = revision(old, Revise.model_construct(id=old.id, content=given.content or ""), now)
    return wanted if old.author == caller.principal else wanted.model_copy(update={"sources": []})


def copy(memory: Memory, space: str) -> Remember:
    return Remember.model_construct(
        set(),
        content=memory.text.content,
        space=space,
        kind=memory.kind,
        sources=[memory.id],
        **{name: getattr(memory.text, name) for name in _OF_BODY},
        **{name: getattr(memory, name) for name in _OF_MEMORY},
    )


def doubted(memory: Memory, rule: str | None) -> Memory:
    return memory.replace(trust="quarantined", doubt=memory.doubt or rule) if rule else memory


def ignored(given: Remember, wanted: Memory, present: Memory) -> list[str]:
    """The arguments that a duplicate gave, and that the stored memory does not have."""
    differing = [name for name in _OF_MEMORY if getattr(wanted, name) != getattr(present, name)]
    if wanted.occurred_at in present.recurred_at:
        differing.remove("occurred_at")
    if present.body:
        differing += [name for name in _OF_BODY if getattr(wanted.text, name) != getattr(present.body, name)]
    return sorted(given.model_fields_set.intersection(differing))
