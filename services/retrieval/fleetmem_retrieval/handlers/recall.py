"""`recall`."""

import asyncio
from functools import partial
from typing import Any

from fleetmem_contracts.operations.reading import RECALL, Hit, Recall, Recalled
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.budget import fit
from fleetmem_retrieval.domain.snippets import densest
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.search import Search
from fleetmem_runtime.operations import Handler, Request

_INLINE_CHARACTERS = 10_000


def handlers(context: Context) -> list[Handler[Any, Any]]:
    return [Handler(RECALL, partial(recall, context))]


async def recall(context: Context, request: Request[Recall]) -> Recalled:
    given, gate, embedder = request.arguments, Gate(context.runtime, request.caller), context.indexes.embedder
    spaces = [await gate.reach.space(name) for name in dict.fromkeys(given.spaces) or [None]]
    search = Search(context, gate, [space.id for space in spaces], given)
    found = await search.run()
    candidates = {each.judged.memory.id: each.candidate for each in found}
    hits = [
        Hit(
            **dict(view),
            score=round(candidate.score, 6),
            matched_by=list(candidate.matches),
            weak=candidate.is_weak(embedder.unrelated_below),
            explain=candidate.signals if given.explain else None,
        )
        for view in await gate.release([each.judged for each in found], given.query)
        if view.content is not None and (candidate := candidates[view.id])
    ]

    def focus(hit: Hit, width: int) -> int:
        content, nearest = hit.content or "", candidates[hit.id].matches.get("vector")
        centre, share = densest(content, search.terms, width)
        if nearest is None or share >= 0.5:
            return centre
        chunks = embedder.chunks(content)
        return sum(chunks[min(nearest.chunk, len(chunks) - 1)]) // 2

    fitting = partial(fit, hits, given.max_tokens, focus)
    is_short = sum(len(hit.content or "") for hit in hits) < _INLINE_CHARACTERS
    fitted = fitting() if is_short else await asyncio.to_thread(fitting)
    return Recalled(
        recall_id=request.id,
        hits=fitted,
        spaces=[space.name for space in spaces],
        degraded=search.degraded,
        withheld=gate.withheld,
        truncated=len(fitted) < len(hits) or any(hit.cut for hit in fitted),
    )
