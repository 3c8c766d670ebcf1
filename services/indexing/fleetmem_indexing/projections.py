"""What a batch of events does to each index. Versions make it safe to repeat, and to apply out of order."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from fleetmem_bus.consumers import Delivery
from fleetmem_bus.generations import Generation
from fleetmem_bus.log import decode
from fleetmem_bus.memories import Loaded, Memories
from fleetmem_contracts import subjects
from fleetmem_contracts.events.memories import Memory
from fleetmem_index.ports import Entry, IndexUnavailable, LexicalIndex, Removal, VectorIndex
from fleetmem_runtime.indexes import Indexes
from fleetmem_text.analysis import terms
from fleetmem_text.embedding import EmbedderUnavailable

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Document:
    entry: Entry
    content: str
    is_new: bool


@dataclass(frozen=True)
class Projection:
    indexes: Indexes
    memories: Memories
    generation: Generation

    async def apply(self, batch: Sequence[Delivery]) -> None:
        documents, removals = await self._read(batch)
        try:
            if documents or removals:
                await self._write(documents, removals)
        except (IndexUnavailable, EmbedderUnavailable) as error:
            # The consumer logs only an exception's type. These two never hold users' text.
            logger.warning(
                "An index cannot be written", extra={"index": self.generation.arm, "cause": str(error)}
            )
            raise

    async def _write(self, documents: list[_Document], removals: list[Removal]) -> None:
        index = await self.indexes.store(self.generation.arm).open(self.generation.name)
        if documents:
            await (self._put_terms if self.generation.arm == "keyword" else self._put_vectors)(
                index, documents
            )
        if removals:
            await index.remove(removals)

    async def _read(self, batch: Sequence[Delivery]) -> tuple[list[_Document], list[Removal]]:
        recorded: dict[tuple[str, str], Loaded] = {}
        changed: dict[tuple[str, str], None] = {}
        for delivery in batch:
            aggregate, tenant = subjects.aggregate_of(delivery.subject)
            if aggregate != Memory.aggregate:
                continue
            stored = decode(Memory, delivery)
            memory = stored.state
            if memory.body and memory.status == "active":
                recorded[tenant, memory.id] = await self.memories.settle(stored)
            elif memory.status != "pending":
                changed[tenant, memory.id] = None
            if memory.superseded_by and stored.event.verb == "superseded":
                # This event is what makes the successor count, even if a crash lost its confirmation.
                changed[tenant, memory.superseded_by] = None
        present = await asyncio.gather(*(self.memories.load(*key) for key in changed))
        documents, removals = [], []
        for key, loaded in (recorded | dict(zip(changed, present, strict=True))).items():
            if loaded.memory and loaded.memory.body:
                entry = self.indexes.vocabulary.entry(key[0], loaded.memory, loaded.seq)
                documents.append(_Document(entry, loaded.memory.body.content, key in recorded))
            elif loaded.memory:
                removals.append(Removal(loaded.memory.id, loaded.seq))
        return documents, removals

    async def _put_terms(self, index: LexicalIndex, documents: list[_Document]) -> None:
        hashed = self.indexes.vocabulary.terms
        await index.put(
            await asyncio.to_thread(
                lambda: [(each.entry, hashed(each.entry.space, terms(each.content))) for each in documents]
            )
        )

    async def _put_vectors(self, index: VectorIndex, documents: list[_Document]) -> None:
        known = [each.entry for each in documents if not each.is_new]
        lacking = set(await index.relabel(known)) if known else set()
        fresh = [each for each in documents if each.is_new or each.entry.id in lacking]
        if not fresh:
            return
        embedder = self.indexes.embedder
        chunks = await asyncio.to_thread(
            lambda: [
                [each.content[start:end] for start, end in embedder.chunks(each.content)] for each in fresh
            ]
        )
        vectors = await embedder.embed_passages([chunk for each in chunks for chunk in each])
        bounds = pairwise(accumulate(map(len, chunks), initial=0))
        await index.put(
            [(each.entry, vectors[start:end]) for each, (start, end) in zip(fresh, bounds, strict=True)]
        )
