"""Vectors that the look for near matches has made, for indexing in the same process to take."""

import asyncio
from contextlib import nullcontext

from cachetools import TTLCache

from fleetmem_runtime.runtime import Runtime
from fleetmem_text.embedding import Embedder
from fleetmem_text.embedding.port import Vectors

_KEPT = 1_024
_SECONDS = 30


class RecentVectors:
    def __init__(self) -> None:
        self._made: TTLCache[tuple[str, int], asyncio.Task[Vectors]] = TTLCache(_KEPT, _SECONDS)

    def begin(self, embedder: Embedder, memory: str, chunk: str) -> asyncio.Task[Vectors]:
        """Its one row. Others may wait for it too, so do not cancel it."""
        task = self._made[memory, hash(chunk)] = asyncio.create_task(embedder.embed_passages([chunk]))
        # Keeps asyncio from logging a failure that nobody waits for any more.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def take(self, memory: str, chunk: str) -> Vectors | None:
        """Waits for one that is being made."""
        if (task := self._made.pop((memory, hash(chunk)), None)) is None:
            return None
        await asyncio.wait([task])
        return None if task.cancelled() or task.exception() else task.result()[0]


async def shared_recent_vectors(runtime: Runtime) -> RecentVectors:
    return await runtime.shared.get("recent vectors", lambda: nullcontext(RecentVectors()))
