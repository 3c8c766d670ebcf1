"""Which version of a document counts, and so which passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.documents import Document, document_id, key_of, label_key
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.operations.documents import OfDocument
from fleetmem_store.branches import branch_at
from fleetmem_store.log import Log
from fleetmem_store.memories import Memories
from fleetmem_store.reach import Reach
from fleetmem_store.rules import rulebook


def unknown_document() -> FleetmemError:
    return FleetmemError(
        "not_found",
        "That space has no such document. For one in a room, give its space, or the id of a hit from it. "
        "list_documents has a space's names.",
    )


@dataclass(frozen=True)
class Version:
    document: Document

    @cached_property
    def positions(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self.document.passages, 1)}


class Documents:
    """For one request, which sees each document as it was when the request began.

    The indexes have all the passages of that version, and may lack some of a later one.
    """

    def __init__(self, log: Log) -> None:
        self._log = log
        self._until = log.known_barrier
        self._versions: dict[tuple[str, datetime | None], Version | None] = {}

    async def version(self, document: str, time: datetime | None = None) -> Version | None:
        """The last by then. What a teammate put does not count while that teammate is quarantined."""
        if (document, time) not in self._versions:
            self._versions[document, time] = await self._find(document, time)
        return self._versions[document, time]

    async def placed(self, memory: Memory, now: datetime, time: datetime | None = None) -> Memory | None:
        """A passage as its document has it, now or at `time`. None where no version has had it yet."""
        passage = memory.passage
        if passage is None or memory.is_forgotten:
            return memory
        if (latest := await self.version(passage.document)) and passage.life < latest.document.life:
            return memory.replace(status="retracted")
        version, by = await self.version(passage.document, time), min(time or now, now)
        if version and (position := version.positions.get(passage.key)):
            return memory.replace(
                passage=passage.replace(position=position),
                valid_from=min(memory.valid_from, by),
                valid_until=None,
                superseded_by=None,
                earlier=0,
            )
        if version and passage.key in version.document.retired:
            until, successor = version.document.at, version.document.retired[passage.key]
        elif memory.valid_until and memory.valid_from <= by:
            until, successor = memory.valid_until, memory.superseded_by
        else:
            # A reviewer must see what a quarantined author wrote, and nobody else can.
            return memory if (await rulebook(self._log)).holds(memory) else None
        passage, until = passage.replace(position=None), min(until, by)
        return memory.replace(passage=passage, valid_until=until, superseded_by=successor, earlier=0)

    async def passages(self, keys: Sequence[str]) -> list[Memory | None]:
        memories = Memories(self._log)
        await memories.prefetch(keys)
        return [(await memories.load(key)).memory for key in keys]

    async def _find(self, document: str, time: datetime | None) -> Version | None:
        log = self._log
        self._until = self._until or await log.barrier()
        rules = await rulebook(log)
        async for stored in log.back_from(await log.last(Document, Document.subject(log.tenant, document))):
            state = stored.state
            is_void = (
                state.passages and state.author != state.owner and rules.distrusts(state.author, state.at)
            )
            if stored.seq <= self._until and (time is None or state.at <= time) and not is_void:
                return Version(state)
        return None


async def keys_in(log: Log, spaces: Sequence[str]) -> list[str]:
    """Of all the documents that were ever put there, in order."""
    listings = await log.listings([Document.pattern(log.tenant, space) for space in spaces])
    return sorted({name.rpartition(".")[2] for listing in listings.values() for name in listing})


async def meant(reach: Reach, given: OfDocument) -> tuple[str | None, list[str]]:
    """The name of the space that is meant, and the document's key. Without `about` it may be any of several."""
    log = reach.log
    if bool(given.name) == bool(given.id):
        raise FleetmemError("invalid", "Say which document: give either name or id.")
    if given.id:
        memory = (await Memories(log).load(given.id)).memory
        if memory is None or memory.passage is None or not await reach.holds(memory):
            raise unknown_document()
        is_inherited = (branch := await branch_at(log, reach.named(None))) and branch.ancestor(
            memory.space.id
        )
        return given.space or (None if is_inherited else memory.space.name), [key_of(memory.passage.document)]
    name, about = (label_key(log.hasher, log.tenant, each) for each in (given.name, given.about))
    if given.about:
        return given.space, [name + about]
    others = await keys_in(log, await _with_ancestors(reach, given.space))
    return given.space, [
        name + about,
        *(key for key in others if key.startswith(name) and key != name + about),
    ]


async def _with_ancestors(reach: Reach, name: str | None) -> list[str]:
    space = await reach.space(name)
    branch = await branch_at(reach.log, space)
    return [space.id, *(each.space.id for each in (branch.ancestors if branch else ()))]


def ambiguous() -> FleetmemError:
    return FleetmemError("invalid", "about: several subjects have a document of that name. Say whose.")


async def seen_in(documents: Documents, reach: Reach, space: Space, key: str) -> Version | None:
    """The version that a space has, or else that it inherits."""
    branch = await branch_at(reach.log, space)
    line: list[tuple[Space, datetime | None, str | None]] = [(space, None, branch.fork if branch else None)]
    line += ((each.space, each.at, each.fork) for each in (branch.ancestors if branch else ()))
    for home, time, fork in line:
        version = await documents.version(document_id(home.id, key), time)
        # One from before the space was forked does not stand for what it inherits.
        if version and version.document.version and (fork is None or version.document.fork == fork):
            return version if await reach.includes(home) else None
    return None
