"""The plan that records a memory, and replaces another by it."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.branches import Shadow
from fleetmem_contracts.events.claims import Claim
from fleetmem_contracts.events.erasures import Derivation, Revision
from fleetmem_contracts.events.memories import Correction, Memory
from fleetmem_contracts.events.rooms import Room
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.fields import Trust
from fleetmem_contracts.hashing import Hasher
from fleetmem_ingest.domain import branches, drafts, memories
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.idempotency import RequestKey
from fleetmem_ingest.domain.plans import Amend, AmendMemory, Append, Plan, Stale, Step, ensure
from fleetmem_store.domain.rulebook import Rulebook
from fleetmem_store.domain.stored import Loaded


@dataclass(frozen=True, slots=True)
class Write:
    """What is asked for. The draft's `supersedes` names the memory that it replaces."""

    caller: Caller
    draft: Memory
    key: RequestKey
    reason: str | None = None
    fork: str | None = None
    """Of the branch that inherits the old memory, and in which alone that is replaced."""
    inherited: Memory | None = None
    """The old memory as it stood at that fork."""
    begun: datetime | None = None
    """A time before any text was read that it takes from its sources or from the old memory."""
    carries_over: bool = False
    """Whether the draft has the old memory's tags, metadata, importance and expiry."""

    @property
    def is_named_by_key(self) -> bool:
        """Whether its id comes from its idempotency key. Then it shows a retry even after its claim has expired."""
        draft = self.draft
        return bool(
            self.key.subject and not draft.supersedes and (draft.kind == "message" or draft.space.annex)
        )


@dataclass(frozen=True, slots=True)
class Found:
    """All that the decision depends on."""

    now: datetime
    target: Loaded
    old: Memory | None
    claim: Claim | None
    book: Rulebook
    home: Room | Space | None
    """The record of the draft's room or private space, if there is one."""
    went_with_source: bool = False
    """Whether the target is no longer served, because a source of it was forgotten."""
    rejected: Memory | None = None
    """The memory whose rejection refuses this text, and which holds the reason."""
    like_rejected: bool = False
    lapsed: Correction | None = None
    """The old memory's correction, where that no longer counts. `old` is then without it."""


@dataclass(frozen=True, slots=True)
class Recorded:
    memory: Memory
    is_new: bool
    is_held: bool
    """Whether its author is quarantined."""
    is_proposed: bool = False
    """Whether it is only proposed in place of the memory that it corrects."""
    has_recurred: bool = False

    @property
    def trust(self) -> Trust:
        return "quarantined" if self.is_held else self.memory.trust


def up_to_date(write: Write, old: Memory | None) -> Write:
    """An update may have come since the draft was made. One in the parent has no bearing on a branch."""
    seen = write.inherited if write.fork else old
    if write.carries_over and seen and seen.body and (write.fork or seen.update):
        return replace(write, draft=drafts.with_updates(write.draft, seen))
    return write


def plan(hasher: Hasher, write: Write, found: Found) -> Plan[Recorded]:
    draft, target, old, claim, book = write.draft, found.target, found.old, found.claim, found.book
    present = target.memory
    is_retry = present and (
        not claim.writes or present.body_seq > claim.at if claim else write.is_named_by_key
    )
    if not is_retry and book.rejections_of(hasher, draft):
        raise memories.rejected(found.rejected)
    if present and (is_retry or (old and old.superseded_by == draft.id)):
        # It was made before. What has become of it since then stands.
        finishing = [confirming(present)] if target.is_unconfirmed else []
        return Plan(Recorded(present, is_new=False, is_held=book.holds(present)), finishing)
    if old and write.fork:
        memories.check_revisable(old)
    elif old:
        # Refuse now what the commit would refuse, so that only a lost race leaves an uncommitted successor.
        _supersede(write, old)
    if old and old.id == draft.id:
        old, found = None, replace(found, old=None)
    # One that went with a source would be acknowledged as a duplicate, and never served.
    before = present.replace(status="retracted") if present and found.went_with_source else present
    change = memories.record(
        before, target.stored.seq if target.stored else 0, _doubted(hasher, draft, found)
    )
    memory = change.state if change else present
    assert memory is not None
    steps = opening(book.tenant, draft.space, found.home)
    # A quarantined writer does not make a teammate's memory the latest word.
    is_plain = not change and not old and not book.holds(draft)
    if recurrence := memories.recur(memory, draft) if is_plain else None:
        memory = recurrence.state
        steps.append(Append(Memory.subject(book.tenant, memory.id), recurrence, target.seq))
    steps += write.key.claiming(claim, target.seq, writes=change is not None or old is not None)
    if change:
        steps += _storing(book.tenant, memory, found, write.begun)
    if old:
        steps.append(_committing(write, old, found.lapsed))
    if old and change:
        steps.append(confirming(memory))
    is_new, is_held = change is not None, book.holds(memory)
    return Plan(Recorded(memory, is_new, is_held, has_recurred=recurrence is not None), steps)


def opening(tenant: str, space: Space, home: Room | Space | None) -> list[Step]:
    """Makes sure that a room or a private space exists."""
    if space.annex or isinstance(home, Room) or (home and home.name):
        return []
    if space.owner is None:
        return [Append(Room.subject(tenant, space.id), Change("created", Room(space=space)), 0)]
    opened = Change("opened", space)
    return [Amend(Space, space.subject(tenant), lambda last: None if last and last.name else opened)]


def noting_sources(tenant: str, memory: Memory) -> list[Step]:
    edges = (Derivation(source=each, derived=memory.id, owner=memory.space.owner) for each in memory.sources)
    return [
        ensure(Derivation.subject(tenant, each.source, memory.id), Change("noted", each)) for each in edges
    ]


def noting_revision(tenant: str, old: Memory, successor: str) -> list[Step]:
    """The edge goes first. So either an erasure of the old memory finds the edge, or this finds the erasure."""
    edge = Change("noted", Revision(old=old.id, new=successor))
    return [
        ensure(Revision.subject(tenant, old.id, successor), edge),
        AmendMemory(old.id, partial(_still, old)),
    ]


def confirming(successor: Memory) -> AmendMemory:
    """Once its revision is committed, a successor is made to count without its predecessor."""

    def confirm(loaded: Loaded) -> Change[Memory] | None:
        memory = loaded.memory
        time = successor.recorded_at
        if memory and memory.status == "erased" and loaded.stored and loaded.stored.seq == loaded.seq:
            # An erasure has taken it since the commit.
            return None
        if memory is None or (memory.recorded_at < time and memory.status_at(time) != "active"):
            # The commit did not count, because an erasure of the old memory came first.
            raise Stale
        return Change("confirmed", memory) if loaded.is_unconfirmed else None

    return AmendMemory(successor.id, confirm)


def _doubted(hasher: Hasher, draft: Memory, found: Found) -> Memory:
    doubts = {
        "room": isinstance(found.home, Room) and found.home.review,
        "reviewer": found.book.doubts(hasher, draft),
        "like_rejected": found.like_rejected,
    }
    return drafts.doubted(draft, next((rule for rule, holds in doubts.items() if holds), None))


def _storing(tenant: str, memory: Memory, found: Found, begun: datetime | None) -> list[Step]:
    steps = noting_sources(tenant, memory)
    # After the edges. So either an erasure of a source finds the edge, or this finds the erasure.
    steps += (AmendMemory(source, partial(_check_source, source, memory)) for source in memory.sources)
    if found.old:
        steps += noting_revision(tenant, found.old, memory.id)
    taken_from = [*memory.sources, *([found.old.id] if found.old else [])]
    steps += (AmendMemory(each, partial(_check_unredacted, begun)) for each in taken_from if begun)
    change = Change("recorded", memory.replace(status="pending") if found.old else memory)
    # A merged copy keeps its original's `recorded_at`, but becomes known here only now.
    time = found.now if memory.sources else memory.recorded_at
    return [*steps, Append(Memory.subject(tenant, memory.id), change, found.target.seq, time)]


def _committing(write: Write, old: Memory, lapsed: Correction | None) -> Step:
    if write.fork:
        decide = partial(branches.supersede, memory=old.id, successor=write.draft.id)
        return Amend(Shadow, Shadow.subject(write.caller.tenant, write.fork, old.id), decide)

    def commit(loaded: Loaded) -> Change[Memory] | None:
        _still(old, loaded)
        present = loaded.memory or old
        if write.draft.corrects and present.trust != old.trust:
            # Whether a correction applies depends on it.
            raise Stale
        if write.carries_over and present.update != old.update:
            # The successor lacks an update that was acknowledged.
            raise Stale
        return _supersede(write, present.uncorrected() if present.correction == lapsed else present)

    return AmendMemory(old.id, commit)


def _supersede(write: Write, old: Memory) -> Change[Memory] | None:
    caller, draft = write.caller, write.draft
    if not draft.corrects:
        return memories.supersede(old, caller, draft.id, draft.valid_from, write.reason)
    if old.superseded_by == draft.id:
        return None
    return memories.correct(old, caller.principal, draft, draft.recorded_at, write.reason)


def _still(old: Memory, loaded: Loaded) -> Change[Memory] | None:
    """Changes nothing. The plan is stale if the old memory was erased, or written anew."""
    if loaded.memory is None or loaded.memory.body_seq != old.body_seq:
        raise Stale
    return None


def _check_source(source: str, derived: Memory, loaded: Loaded) -> None:
    if loaded.memory is None or loaded.memory.takes_along(derived):
        raise FleetmemError("conflict", f"sources: {source} was forgotten, so nothing is derived from it.")


def _check_unredacted(since: datetime, loaded: Loaded) -> None:
    """Or this write would store again what a policy has just removed."""
    memory = loaded.memory
    if memory and memory.redacted_at and memory.redacted_at >= since:
        raise FleetmemError("conflict", f"{memory.id} was redacted meanwhile. Call again.")
