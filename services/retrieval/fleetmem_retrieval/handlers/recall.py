"""`recall`."""

import asyncio
from functools import partial
from typing import Any

from fleetmem_contracts import recall_ids
from fleetmem_contracts.operations.reading import RECALL, Hit, Recall, Recalled
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.budget import fit, size
from fleetmem_retrieval.domain.fusion import explain
from fleetmem_retrieval.domain.snippets import densest
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.link_traversal import walk
from fleetmem_retrieval.search import Search
from fleetmem_runtime.operations import Handler, Request

_INLINE_CHARACTERS = 10_000


def handlers(context: Context) -> list[Handler[Any, Any]]:
    return [Handler(RECALL, partial(recall, context))]


async def recall(context: Context, request: Request[Recall]) -> Recalled:
    given, gate, embedder = request.arguments, Gate(request.reach), context.indexes.embedder
    spaces = await gate.spaces(given.spaces)
    search = Search(context, gate, [space.id for space in spaces], given)
    found, ranking = await search.run()
    nominees = {each.view.id: each.nominee for each in found}
    explained = explain(ranking, list(nominees.values())) if given.explain else {}
    hits = [
        Hit(
            **vars(each.view),
            score=round(ranking.scores[each.nominee], 6),
            matched_by=ranking.matched_by(each.nominee),
            weak=ranking.is_weak(each.nominee),
            explain=explained.get(each.nominee),
        )
        for each in found
    ]

    def focus(hit: Hit, width: int) -> int:
        content, nearest = hit.content or "", ranking.evidence.matches[nominees[hit.id]]
        centre, share = densest(content, search.terms, width)
        if not ranking.evidence.is_vector_match(nearest.id) or share >= 0.5:
            return centre
        chunks = embedder.chunks(content)
        return sum(chunks[min(nearest.chunk, len(chunks) - 1)]) // 2

    starts = [(await gate.find(hit.id)).memory for hit in hits] if given.neighbours else []
    neighbours, has_more = await walk(gate, starts, (), 1, 2 * given.limit) if starts else ([], False)
    kept_for_neighbours = min(sum(map(size, neighbours)), given.max_tokens // 3)
    fitting = partial(fit, hits, given.max_tokens - kept_for_neighbours, focus)
    is_short = sum(len(hit.content or "") for hit in hits) < _INLINE_CHARACTERS
    fitted = fitting() if is_short else await asyncio.to_thread(fitting)
    shown = {hit.id for hit in fitted}
    beside = [each for each in neighbours if each.link.source in shown or each.link.target in shown]
    if beside:
        spare = given.max_tokens - sum(map(size, fitted))
        beside = [each for each in fit(beside, max(spare, 1)) if size(each) <= spare]
    return Recalled(
        recall_id=recall_ids.issue(
            context.runtime.hasher, request.caller, request.id, gate.now, (hit.id for hit in fitted)
        ),
        hits=fitted,
        neighbours=beside if given.neighbours else None,
        spaces=[space.name for space in spaces],
        degraded=search.degraded + gate.inheritance.degraded,
        withheld=gate.withheld,
        truncated=len(fitted) < len(hits)
        or any(hit.cut for hit in fitted)
        or has_more
        or beside != neighbours,
    )
