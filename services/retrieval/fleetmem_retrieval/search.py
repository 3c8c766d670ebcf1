"""A search: both arms at once, fused, then through the gate until there are enough hits."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import Arm, Degradation, Recall
from fleetmem_index.ports import Match
from fleetmem_retrieval.arms import StageFailed, staged
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.filters import index_filter
from fleetmem_retrieval.domain.fusion import Candidate, fuse
from fleetmem_retrieval.gate import Gate, Judged
from fleetmem_runtime.indexes import ARMS
from fleetmem_text.analysis import query_terms

Nominate = Callable[[int], Awaitable[list[Match]]]
_DEPTH = 50
_MAX_DEPTH = 2_000


@dataclass(frozen=True, slots=True)
class Found:
    candidate: Candidate
    judged: Judged
    """The candidate's own memory, or its successor."""


class Search:
    def __init__(self, context: Context, gate: Gate, spaces: Sequence[str], given: Recall) -> None:
        self._context = context
        self._gate = gate
        self._spaces = spaces
        self._given = given
        self._tenant = gate.caller.tenant
        self._where = index_filter(context.indexes.vocabulary, self._tenant, spaces, given, "true", gate.now)
        self._arms: dict[Arm, Nominate] = {}
        self.terms = query_terms(given.query)
        self.degraded: list[Degradation] = []

    async def run(self) -> list[Found]:
        given, depth = self._given, max(_DEPTH, 2 * self._given.limit)
        wanted = [arm for arm in ARMS if given.mode in (arm, "hybrid")]
        while True:
            answers = await asyncio.gather(*(self._nominate(arm, depth) for arm in wanted))
            arms = {arm: found for arm, found in zip(wanted, answers, strict=True) if found is not None}
            if not (wanted := list(arms)):
                causes = " ".join(f"{each.stage}: {each.reason}" for each in self.degraded)
                raise FleetmemError("unavailable", f"No index could be searched. {causes}")
            hits = await self._admit(fuse(arms))
            if len(hits) == given.limit or all(len(found) < depth for found in arms.values()):
                return hits
            if depth == _MAX_DEPTH:
                reason = (
                    f"Only the best {depth:,} matches were looked at, and too few of them could be served."
                )
                self.degraded.append(Degradation(stage="gate", reason=reason))
                return hits
            depth = min(depth * 5, _MAX_DEPTH)

    async def _nominate(self, arm: Arm, depth: int) -> list[Match] | None:
        try:
            with self._context.runtime.tracing.span(f"search {arm}"):
                if arm not in self._arms:
                    self._arms[arm] = await (self._keyword() if arm == "keyword" else self._vector())
                return await self._arms[arm](depth)
        except StageFailed as failure:
            self.degraded.append(failure.degradation)
            return None

    async def _keyword(self) -> Nominate:
        reading = await self._context.lexical.reading(self._tenant, self._spaces)
        self.degraded += reading.lag
        terms = self._context.indexes.vocabulary.weighted(self._spaces, self.terms)
        return lambda depth: reading.ask(reading.index.search(terms, self._where, depth))

    async def _vector(self) -> Nominate:
        context = self._context
        embedding = context.indexes.embedder.embed_query(self._given.query)
        vector, reading = await asyncio.gather(
            staged("vector", context.settings.stage_seconds, embedding),
            context.vector.reading(self._tenant, self._spaces),
        )
        self.degraded += reading.lag
        return lambda depth: reading.ask(reading.index.search(vector, self._where, depth))

    async def _admit(self, candidates: list[Candidate]) -> list[Found]:
        hits: dict[str, Found] = {}
        limit, start = self._given.limit, 0
        while len(hits) < limit and start < len(candidates):
            batch = candidates[start : start + max(limit - len(hits), min(start // 2, 64))]
            start += len(batch)
            admitted = await asyncio.gather(
                *(self._gate.admit(each.id, self._given, "true", follow=True) for each in batch)
            )
            for candidate, judged in zip(batch, admitted, strict=True):
                if judged and judged.memory.space.id in self._spaces:
                    hits.setdefault(judged.memory.id, Found(candidate, judged))
        return list(hits.values())[:limit]
