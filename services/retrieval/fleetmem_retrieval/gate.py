"""The release gate. Indexes nominate; this decides from the log, and is the one way out for stored text."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from fleetmem_bus.memories import Loaded, Memories
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.memories import Body, Memory
from fleetmem_contracts.operations.reading import Filters, MemoryView
from fleetmem_retrieval.domain.filters import When, matches
from fleetmem_runtime.reach import Reach, unknown_memory
from fleetmem_runtime.runtime import Runtime

_MAX_SUCCESSORS = 100
_NO_TEXT = Body(content="")


@dataclass(frozen=True, slots=True)
class Judged:
    """A memory in the caller's reach."""

    memory: Memory
    loaded: Loaded
    withheld: str | None
    """The rule that keeps its text back."""


class Gate:
    """For one request."""

    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self.caller = caller
        self.reach = Reach(runtime, caller)
        self.now = datetime.now(UTC)
        self._memories = Memories(runtime.log)
        self._judged: dict[str, asyncio.Task[Judged | None]] = {}
        self._withheld: dict[str, str] = {}

    @property
    def withheld(self) -> dict[str, int]:
        """Of the memories that `admit` kept back, how many by each rule. Forgotten ones are not counted."""
        return dict(Counter(self._withheld.values()))

    async def find(self, identity: str) -> Judged:
        """By id, whatever its status."""
        if (judged := await self.judge(identity)) is None:
            raise unknown_memory()
        return judged

    async def judge(self, identity: str) -> Judged | None:
        """None for an unknown id, and for one out of reach."""
        if identity not in self._judged:
            self._judged[identity] = asyncio.create_task(self._judge(identity))
        return await self._judged[identity]

    async def admit(
        self, identity: str, given: Filters, when: When, *, follow: bool = False
    ) -> Judged | None:
        """What to serve for a nominee. With `follow`, superseded text leads to its successor."""
        for _ in range(_MAX_SUCCESSORS):
            judged = await self.judge(identity)
            if judged is None or judged.memory.status == "retracted":
                return None
            if version := await self._version(judged, given, when):
                if not matches(version, given):
                    return None
                if judged.withheld:
                    self._withheld[identity] = judged.withheld
                    return None
                return Judged(version.replace(trust=judged.memory.trust), judged.loaded, None)
            if (
                not follow
                or given.as_of
                or given.known_at
                or judged.withheld
                or not judged.memory.superseded_by
            ):
                return None
            identity = judged.memory.superseded_by
        return None

    async def release(self, memories: Sequence[Judged], query: str | None = None) -> list[MemoryView]:
        """All stored text leaves here. `content` is None where the text is kept back."""
        return [self._view(judged) for judged in memories]

    async def _judge(self, identity: str) -> Judged | None:
        loaded = await self._memories.load(self.caller.tenant, identity)
        memory = loaded.memory
        if memory is None or loaded.stored is None or not await self.reach.includes(memory.space):
            return None
        # Another machine's clock may be ahead, and what it has recorded has happened.
        self.now = max(self.now, loaded.stored.event.time)
        withheld = "forgotten" if memory.status == "retracted" else None
        return Judged(memory, loaded, withheld or ("quarantined" if memory.trust == "quarantined" else None))

    async def _version(self, judged: Judged, given: Filters, when: When) -> Memory | None:
        """The memory as it stood on both clocks."""
        loaded: Loaded | None = judged.loaded
        if given.known_at:
            loaded = await self._memories.known_at(judged.loaded, given.known_at)
        time = given.as_of or given.known_at or self.now
        while loaded and (memory := loaded.memory) and memory.body:
            if when == "ever" or (memory.holds_at(time) and memory.status != "retracted"):
                return memory if when != "active" or not memory.superseded_by else None
            if when == "active":
                return memory if memory.status_at(time) == "active" else None
            loaded = await self._memories.earlier(memory) if time < memory.valid_from else None
        return None

    def _view(self, judged: Judged) -> MemoryView:
        memory = judged.memory
        body = _NO_TEXT if judged.withheld else memory.text
        return MemoryView(
            id=memory.id,
            content=None if judged.withheld else body.content,
            space=memory.space.name,
            kind=memory.kind,
            tags=body.tags,
            metadata=body.metadata,
            about=body.about,
            session=body.session,
            speaker=body.speaker,
            importance=memory.importance,
            author=memory.author,
            origin=memory.origin,
            trust=memory.trust,
            status=memory.status_at(self.now),
            occurred_at=memory.occurred_at,
            recorded_at=memory.recorded_at,
            valid_from=memory.valid_from,
            valid_until=memory.valid_until,
            expires_at=memory.expires_at,
            supersedes=memory.supersedes,
            superseded_by=memory.superseded_by,
            sources=[],
        )
