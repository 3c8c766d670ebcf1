"""The release gate. Indexes nominate; this decides from the log, and is the one way out for stored text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fleetmem_contracts import labels
from fleetmem_contracts.chat_model import is_profile_summary
from fleetmem_contracts.events.documents import key_of
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import space_of
from fleetmem_contracts.operations.reading import (
    Filters,
    MemoryView,
    MemoryWithHistory,
)
from fleetmem_retrieval.apply_hooks import apply_hooks
from fleetmem_retrieval.domain.filters import When, matches
from fleetmem_retrieval.domain.places import with_place
from fleetmem_retrieval.inheritance import Inheritance
from fleetmem_retrieval.judging import Judged, Judging
from fleetmem_retrieval.views import view_of, whole_view_of
from fleetmem_runtime.hooks import current_hook_session
from fleetmem_store.documents import seen_in
from fleetmem_store.domain.stored import Loaded
from fleetmem_store.reach import Reach
from fleetmem_store.successors import end_of_line


def _at_version(version: Memory, judged: Judged) -> Judged:
    """An earlier version of it, with the trust that it has now."""
    return replace(judged, memory=version.replace(trust=judged.memory.trust))


class Gate(Judging):
    """For one request. Of the memories in reach, it admits those that a read asks for, and releases their text."""

    def __init__(self, reach: Reach, *, reviewing: bool = False, forgotten: bool = False) -> None:
        super().__init__(reach, reviewing=reviewing, forgotten=forgotten)
        self.inheritance = Inheritance(reach.log)
        self.identity = partial(labels.identity, self.log.hasher, self.log.tenant)
        self._led: dict[tuple[str, When], str] = {}
        """The last memory that each has led to, so that nominees of one line share a walk."""
        self._released: dict[str, MemoryView] = {}

    @property
    def withheld(self) -> dict[str, int]:
        """Of the memories that were kept back, how many by each rule. Forgotten ones are not counted."""
        return dict(Counter(self._withheld.values()))

    def uncount(self, identities: Sequence[str]) -> None:
        """For those that a later page will count."""
        for identity in identities:
            self._withheld.pop(identity, None)

    async def spaces(self, names: Sequence[str | None]) -> list[Space]:
        """Those to search. None, or no name at all, is the default space; a branch brings its ancestors."""
        return await self.inheritance.spaces(self.reach, list(dict.fromkeys(names)) or [None])

    async def admit_all(
        self, identities: Sequence[str], given: Filters, when: When, *, follow: bool = False
    ) -> list[Judged | None]:
        await self._prefetch(identities)
        return [await self.admit(each, given, when, follow=follow) for each in identities]

    async def admit(
        self, identity: str, given: Filters, when: When, *, follow: bool = False
    ) -> Judged | None:
        """What to serve for a nominee. With `follow`, superseded text leads to its successor."""
        passed: set[str] = set()
        while isinstance(found := await self._admit_one(identity, given, when), str):
            if not follow or given.as_of or given.known_at or identity in passed:
                return None
            passed.add(identity)
            identity = self._led.get((identity, when)) or await self._skip_to_latest(found)
        for each in passed:
            self._led[each, when] = identity
        return found

    async def beside(
        self, identities: Sequence[str], given: Filters, when: When = "true", *, follow: bool = False
    ) -> list[Judged]:
        """Those that may be served with another memory. They are no matches, so `withheld` does not count them."""
        if not identities:
            return []
        counted = self._withheld.copy()
        admitted = await self.admit_all(identities, given, when, follow=follow)
        if len(self._withheld) > len(counted):
            self.uncount([each for each in identities if each not in counted])
        return [judged for judged in admitted if judged]

    async def superseded(self, identity: str, given: Filters) -> Judged | None:
        """For a question about the past, unless it has expired or its branch has hidden it."""
        for judged in await self.beside([identity], given, "ever"):
            memory = judged.memory
            if memory.superseded_by and not (memory.expires_at and memory.expires_at <= self.now):
                return judged
        return None

    async def unblocked(self, memories: Sequence[Judged], query: str | None) -> list[Judged]:
        """Only a hook keeps back what has been admitted."""
        if current_hook_session() is None:
            return list(memories)
        views = await self.release(memories, query)
        return [judged for judged, view in zip(memories, views, strict=True) if view.content is not None]

    async def release(self, memories: Sequence[Judged], query: str | None = None) -> list[MemoryView]:
        """All stored text leaves here, and passes the hooks once. `content` is None where it is kept back."""
        if fresh := {each.memory.id: each for each in memories if each.memory.id not in self._released}:
            views, withheld = await apply_hooks([await view_of(self, each) for each in fresh.values()], query)
            self._withheld |= withheld
            self._released |= {view.id: with_place(view, fresh[view.id].memory) for view in views}
        return [self._released[each.memory.id] for each in memories]

    async def release_whole(self, judged: Judged, *, history: bool) -> MemoryWithHistory:
        [whole], withheld = await apply_hooks([await whole_view_of(self, judged, history=history)], None)
        return with_place(whole, judged.memory).model_copy(
            update={"withheld": judged.rule or withheld.get(whole.id)}
        )

    async def _admit_one(self, identity: str, given: Filters, when: When) -> Judged | str | None:
        """What to serve, or else the id of its successor."""
        judged = await self._decodable(identity)
        if judged is None or judged.memory.is_forgotten:
            return None
        override = await self.inheritance.override(judged.memory)
        if (override and override.hidden) or await self._is_put_anew(judged.memory):
            return None
        loaded = await self._as_known(judged, given)
        if version := None if override and when != "ever" else await self._version(loaded, given, when):
            if not matches(version, given, self.identity):
                return None
            if when != "ever" and is_profile_summary(version) and await self._is_outdated(version, given):
                return None
            if judged.withheld and judged.rule:
                self._withheld[identity] = judged.rule
                return None
            return judged if version is judged.loaded.memory else _at_version(version, judged)
        if judged.withheld:
            return None
        if override:
            return override.successor
        return loaded.memory.superseded_by if loaded and loaded.memory else None

    async def _is_put_anew(self, memory: Memory) -> bool:
        """Whether it is an inherited passage of a document that the branch has replaced or forgotten."""
        if memory.passage is None or (heir := self.inheritance.heirs.get(memory.space.id)) is None:
            return False
        seen = await seen_in(self.documents, self.reach, heir, key_of(memory.passage.document))
        return seen is None or seen.document.id != memory.passage.document

    async def _is_outdated(self, summary: Memory, given: Filters) -> bool:
        """It would go on saying what has been corrected, or has expired, until the model had written another."""
        then = Filters.model_construct(as_of=given.as_of, known_at=given.known_at)
        return len(await self.beside(summary.sources, then)) < len(summary.sources)

    async def _skip_to_latest(self, successor: str) -> str:
        """The end of its line of successors. A branch may override any that it inherits, so those are not skipped."""
        is_inherited = space_of(successor) in self.inheritance.through
        return successor if is_inherited else await end_of_line(self.log, successor)

    async def _as_known(self, judged: Judged, given: Filters) -> Loaded | None:
        """As recorded by the time asked for, and by the fork through which it is inherited."""
        time = min(filter(None, (given.known_at, self.inheritance.forked_at(judged.memory))), default=None)
        if judged.memory.passage and (then := min(filter(None, (time, given.as_of)), default=None)):
            passage = judged.memory
            known = await self.memories.known_at(judged.loaded, time) if time and passage.update else None
            if known and known.memory and known.memory.body:
                # A later put has changed its tags or metadata.
                passage = passage.replace(body=known.memory.body)
            return replace(judged.loaded, memory=await self.documents.placed(passage, self.now, then))
        if time is None:
            return judged.loaded
        loaded = await self.memories.known_at(judged.loaded, time)
        return loaded and await self._as_corrected(loaded)

    async def _version(self, loaded: Loaded | None, given: Filters, when: When) -> Memory | None:
        """Its interval of validity that covers the time asked for."""
        time = given.as_of or given.known_at or self.now
        while loaded and (memory := loaded.memory) and memory.body:
            if when == "ever" or (memory.holds_at(time) and memory.status != "retracted"):
                return memory if when != "active" or not memory.superseded_by else None
            if when == "active":
                return memory if memory.status_at(time) == "active" else None
            loaded = await self.memories.earlier(memory) if time < memory.valid_from else None
        return None
