"""Tells ingest what a new memory may replace or repeat: `look` for its writer, and `seek` for the overlap queue."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress

from cachetools import TTLCache

from fleetmem_bus.rpc import Responder
from fleetmem_contracts.comparisons import COMPARED_CHARACTERS, Look, Pairs, Seek, Seen, Sought
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.operations.reading import Arm
from fleetmem_contracts.operations.writing import Looked
from fleetmem_index.ports import Match, Vectors
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.budget import excerpt
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import StageFailed
from fleetmem_retrieval.near_search import MAX_PAIRS, NearSearch, NewNote
from fleetmem_runtime.hooks import hook_config_check, hook_session
from fleetmem_runtime.recent_vectors import RecentVectors
from fleetmem_store.codec import Undecodable
from fleetmem_store.domain.judging import SERVICE, reader_of
from fleetmem_store.log import Log
from fleetmem_store.memories import Memories
from fleetmem_store.reach import Reach

_SHOWN = 3
_LAG_SECONDS = 0.5
"""A writer is not kept waiting as long as a reader would be."""
_LOOKS_KEPT, _LOOK_SECONDS = 4_096, 120


class Near:
    def __init__(self, context: Context, vectors: RecentVectors) -> None:
        self._context = context
        self._vectors = vectors
        self._looks: TTLCache[str, tuple[int, Pairs]] = TTLCache(_LOOKS_KEPT, _LOOK_SECONDS)
        """By memory: the barrier of a whole look, and what it found. The queue need not search again."""

    def responders(self) -> dict[str, Responder]:
        return {"look": self.look, "seek": self.seek}

    async def look(self, data: bytes) -> Seen:
        asked, context = Look.model_validate_json(data), self._context
        runtime = context.runtime
        log = runtime.store.log_for(asked.caller.tenant, asked.barrier)
        gate = Gate(Reach(log, asked.caller, runtime.limits))
        note = NewNote(asked.id, gate.reach.named(asked.space), asked.text, asked.about, asked.occurred_at)
        # First, so that the model works while the indexes catch up.
        embedding = self._begin_embedding(note)
        search = NearSearch(context, gate, note, [each.id for each in await gate.spaces([asked.space])])
        arms = await self._both_arms(search, embedding)
        nearest = await search.nearest(arms, _SHOWN, asked.replaces)
        pairs = search.pairs(nearest)
        # In a branch, what is inherited may have taken the places of the branch's own, which alone make pairs.
        if asked.barrier and not search.degraded and not gate.inheritance.through:
            self._looks[note.id] = asked.barrier, pairs
        await hook_config_check(runtime.client).check()
        with hook_session(runtime.client, asked.operation, asked.caller) as hooks:
            views = await gate.release([judged for judged, _ in nearest])
        near = [excerpt(view) for view in views if view.content is not None]
        shown = Looked(near=near, degraded=search.degraded)
        return Seen(**dict(pairs), shown=hooks.reported(shown) if hooks else shown)

    async def seek(self, data: bytes) -> Sought:
        asked, found = Seek.model_validate_json(data), Sought()
        log = self._context.runtime.store.log_for(asked.tenant)
        looked = {
            identity: look[1]
            for identity, previous in asked.memories.items()
            if (look := self._looks.pop(identity, None)) and previous <= look[0]
        }
        try:
            unseen = [each for each in asked.memories if each not in looked]
            sought = await self._sought(log, unseen, asked.returned)
        except StageFailed as failure:
            raise failure.as_outage() from None
        if sought is None:
            return Sought(is_behind=True)
        for pairs in (*looked.values(), *sought):
            found.pairs += pairs.pairs
            found.repeats += pairs.repeats
        return found

    async def _both_arms(
        self, search: NearSearch, embedding: Awaitable[Vectors]
    ) -> dict[Arm, list[Match] | None]:
        context, log = self._context, search.gate.log

        async def by_meaning() -> list[Match]:
            reading = await context.vector.reading(log, search.spaces, _LAG_SECONDS)
            [vector] = await reading.ask(asyncio.shield(embedding))
            return await search.by_meaning(vector, reading)

        async def by_keyword() -> list[Match]:
            return await search.by_keyword(await context.lexical.reading(log, search.spaces, _LAG_SECONDS))

        vector, keyword = await asyncio.gather(*map(search.unless_failed, (by_meaning(), by_keyword())))
        if vector is None and keyword is None:
            raise FleetmemError("unavailable", " ".join(each.reason for each in search.degraded))
        return {"vector": vector, "keyword": keyword}

    def _begin_embedding(self, note: NewNote) -> Awaitable[Vectors]:
        """Of its first chunk, as the index will hold it."""
        embedder = self._context.indexes.embedder
        start, end = embedder.chunks(note.text)[0]
        return self._vectors.begin(embedder, note.id, note.text[start:end])

    async def _sought(
        self, log: Log, identities: Sequence[str], returned: Mapping[str, int]
    ) -> list[Pairs] | None:
        """None while an index has a backlog in these spaces, which comes first."""
        context, memories = self._context, await _still_active(log, identities)
        if not memories:
            return []
        spaces = list({memory.space.id for memory, _ in memories})
        vector = await context.vector.reading(log, spaces, _LAG_SECONDS)
        lexical = await context.lexical.reading(log, spaces, _LAG_SECONDS)
        if vector.lag or lexical.lag:
            return None
        vectors = await vector.ask(vector.index.first_vectors([memory.id for memory, _ in memories]))
        found = []
        for memory, seq in memories:
            body, space = memory.text, memory.space
            text = body.content[:COMPARED_CHARACTERS]
            turns = memory.sources if memory.origin == "extracted" else ()
            note = NewNote(memory.id, space, text, body.about, memory.last_occurred_at, turns)
            gate = Gate(Reach(log, reader_of(log.tenant, space, SERVICE), context.runtime.limits))
            search = NearSearch(context, gate, note, [space.id], before=returned.get(memory.id, seq))
            own = vectors.get(memory.id)
            arms: dict[Arm, list[Match] | None] = {
                "vector": None if own is None else await search.by_meaning(own, vector),
                "keyword": await search.by_keyword(lexical),
            }
            with suppress(Undecodable):
                found.append(search.pairs(await search.nearest(arms, MAX_PAIRS)))
        return found


async def _still_active(log: Log, identities: Sequence[str]) -> list[tuple[Memory, int]]:
    """Those that are still active, each with the sequence up to which others are older."""
    memories, found = Memories(log), []
    await memories.prefetch(identities)
    for identity in identities:
        with suppress(Undecodable):
            loaded = await memories.load(identity)
            if (memory := loaded.memory) and memory.body and memory.status_at(log.now()) == "active":
                found.append((memory, loaded.seq if memory.recurred_at else memory.body_seq))
    return found
