"""`recall`."""

import asyncio
from functools import partial
from typing import Any

from fleetmem_contracts import recall_ids
from fleetmem_contracts.operations.reading import RECALL, Hit, Recall, Recalled
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.budget import fit, left_by, size
from fleetmem_retrieval.domain.fusion import explain
from fleetmem_retrieval.domain.overhead import within_allowance
from fleetmem_retrieval.domain.snippets import densest
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.later import later_of
from fleetmem_retrieval.link_traversal import walk
from fleetmem_retrieval.scope import scope_of
from fleetmem_retrieval.search import Search
from fleetmem_runtime.operations import Handler, Request

_INLINE_CHARACTERS = 10_000
_FIRST_PLACES = 3
"""Those that a reader is sure to read, and that are given even if they are weak."""


def handlers(context: Context) -> list[Handler[Any, Any]]:
    return [Handler(RECALL, partial(recall, context))]


async def recall(context: Context, request: Request[Recall]) -> Recalled:
    given, gate, embedder = request.arguments, Gate(request.reach), context.indexes.embedder
    scope = await scope_of(gate, given.spaces, given.include_rooms, request.limits.max_spaces)
    search, shape = Search(context, gate, scope.ids, given), request.shape
    found, ranking = await search.run()
    nominees = {each.view.id: each.nominee for each in found}
    explained = explain(ranking, set(nominees.values())) if given.explain else {}
    weak = {each.view.id for each in found if ranking.is_weak(each.nominee)}
    found = [
        each
        for place, each in enumerate(found)
        if given.include_weak or place < _FIRST_PLACES or each.view.id not in weak
    ]
    # Weak hits further down are noise already, and their later notes would double it.
    worthy = [each.memory for place, each in enumerate(found) if not place or each.view.id not in weak]
    scores = ranking.scores | {each.view.id: ranking.scores[each.nominee] for each in found}
    best = max(scores.values(), default=0) or 1
    shares = {id_: score / best for id_, score in scores.items()}
    in_view = [each.view.id for each in found[:_FIRST_PLACES]]
    later = await later_of(gate, worthy, given, given.query, shares, in_view)
    hits = [
        Hit(
            **vars(each.view),
            score=round(ranking.scores[each.nominee], 6),
            matched_by=ranking.matched_by(each.nominee),
            weak=each.view.id in weak,
            later=later.get(each.view.id, []),
            repeats=each.repeats,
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

    def serving(answer: Recalled, served: list[Hit]) -> Recalled:
        ids = (hit.id for hit in served)
        recall_id = recall_ids.issue(context.runtime.hasher, request.caller, request.id, gate.now, ids)
        answer = answer.model_copy(update={"hits": served, "recall_id": recall_id})
        return (
            within_allowance(answer, shape, given.about) if shape.is_compact and not given.explain else answer
        )

    answer = Recalled(
        **vars(scope.report),
        recall_id="",
        hits=[],
        degraded=search.degraded + gate.inheritance.degraded,
        withheld=gate.withheld,
    )
    answer, tokens = serving(answer, hits), given.max_tokens
    if shape.is_compact:
        tokens = left_by(size(answer.model_copy(update={"hits": [], "truncated": True}), shape), tokens)
    kept_for_neighbours = min(sum(size(each, shape) for each in neighbours), tokens // 3)
    fitting = partial(fit, answer.hits, tokens - kept_for_neighbours, shape, focus)
    is_short = sum(len(hit.content or "") for hit in hits) < _INLINE_CHARACTERS
    fitted = fitting() if is_short else await asyncio.to_thread(fitting)
    shown = {hit.id for hit in fitted}
    beside = [each for each in neighbours if each.link.source in shown or each.link.target in shown]
    if beside:
        spare = tokens - sum(size(hit, shape) for hit in fitted)
        beside = [each for each in fit(beside, max(spare, 1), shape) if size(each, shape) <= spare]
    is_shortened = len(fitted) < len(hits) or any(hit.cut for hit in fitted)
    answer.truncated = is_shortened or has_more or beside != neighbours
    if is_shortened:
        answer = serving(answer, fitted)
    answer.neighbours = beside if given.neighbours else None
    return answer
