"""A search: both arms at once, the turns around the best, fusion, then the gate until there are enough hits."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from fleetmem_contracts.chat_model import is_profile_summary
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.operations.reading import Arm, Degradation, MemoryView, Recall
from fleetmem_index.ports import Filter, LexicalIndex, Match, VectorIndex, Vectors
from fleetmem_index.vocabulary import millis
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain import signals, variants
from fleetmem_retrieval.domain.dates import Dates
from fleetmem_retrieval.domain.evidence import DEPTH, Asked, Evidence
from fleetmem_retrieval.domain.filters import all_filters, corpus_of, index_filter, occurring_in, zone_given
from fleetmem_retrieval.domain.fusion import SIGNALS, Ranking
from fleetmem_retrieval.domain.past import Past, past_of
from fleetmem_retrieval.domain.timing import Timing
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import Reading, StageFailed, staged
from fleetmem_retrieval.judging import Judged
from fleetmem_retrieval.lineup import Lineup, Place
from fleetmem_retrieval.quoted_turns import with_quoted_turns
from fleetmem_store.usefulness import usefulness_of
from fleetmem_text import names
from fleetmem_text.analysis import query_terms, query_variants

Arms = dict[Arm, list[Match]]
Nominate = Callable[[Filter, int], Awaitable[list[Match]]]
_MAX_DEPTH = 2_000
_LENDERS = 20
_DATED = 20
_VARIANT_IN_EXCERPT = 0.001
"""Enough to place an excerpt where nothing else does."""
_NAME_WEIGHT = 0.3
"""Of a speaker's name as a keyword. It is in most turns, but it also tells notes about two people apart."""


@dataclass(frozen=True, slots=True)
class Found:
    nominee: str
    view: MemoryView
    """What is served in the nominee's place."""
    memory: Memory
    repeats: int


class Search:
    """For one request. A stage that fails is named in `degraded`, and is not tried again."""

    def __init__(self, context: Context, gate: Gate, spaces: Sequence[str], given: Recall) -> None:
        self._context = context
        self._gate = gate
        self._spaces = spaces
        self._given = given
        self._tenant = gate.caller.tenant
        self._vocabulary = context.indexes.vocabulary
        where = index_filter(self._vocabulary, self._tenant, spaces, given, "true", gate.now)
        self._where = replace(where, corpus=corpus_of(self._vocabulary, gate.caller))
        inherits = bool(gate.inheritance.through)
        _, *self._further = all_filters(self._vocabulary, self._tenant, self._where, given, inherits=inherits)
        self._using = [name for name in SIGNALS if name not in context.settings.signals_off]
        self._lexical: Reading[LexicalIndex] | None = None
        self._vector: Reading[VectorIndex] | None = None
        self._embedding: Vectors | None = None
        self._named: dict[names.Mention, str] = {}
        self._lending: dict[str, Judged | None] = {}
        self._terms, self._variants = query_terms(given.query), query_variants(given.query)
        self.terms = dict.fromkeys(self._variants, _VARIANT_IN_EXCERPT) | self._terms
        """What an excerpt is chosen by."""
        self.degraded: list[Degradation] = []

    async def run(self) -> tuple[list[Found], Ranking]:
        limit, depth = self._given.limit, 2 * self._given.limit
        _, arms = await asyncio.gather(self._open_vector(), self._begin(depth))
        while True:
            if not (arms := arms | await self._by_meaning(depth)):
                causes = " ".join(f"{each.stage}: {each.reason}" for each in self.degraded)
                raise FleetmemError("unavailable", f"No index could be searched. {causes}")
            found, ranking, admitted = await self._serve(Evidence(self._asked, arms))
            if admitted == limit or all(len(arms[arm]) < max(depth, DEPTH[arm]) for arm in arms):
                break
            if depth == _MAX_DEPTH:
                reason = (
                    f"Only the best {depth:,} matches were looked at, and too few of them could be served."
                )
                self.degraded.append(Degradation(stage="gate", reason=reason))
                break
            depth = min(max(depth, *DEPTH.values()) * 5, _MAX_DEPTH)
            arms = await self._by_keyword(depth)
        return found, ranking

    @contextmanager
    def _stage(self, arm: Arm) -> Iterator[None]:
        try:
            yield
        except StageFailed as failure:
            self.degraded.append(failure.degradation)
            if arm == "keyword":
                self._lexical = None
            else:
                self._vector = self._embedding = None

    async def _open_vector(self) -> None:
        if self._given.mode != "keyword":
            with self._stage("vector"):
                self._vector = await self._context.vector.reading(self._gate.log, self._spaces)
                self.degraded += self._vector.lag

    async def _begin(self, depth: int) -> Arms:
        """The keyword arm runs while the query is embedded. Both first need the speakers that it names."""
        if self._given.mode != "vector":
            with self._stage("keyword"):
                self._lexical = await self._context.lexical.reading(self._gate.log, self._spaces)
                self.degraded += self._lexical.lag
                await self._find_speakers(self._lexical)
        _, arms = await asyncio.gather(self._embed(), self._while_embedding(depth))
        return arms

    async def _while_embedding(self, depth: int) -> Arms:
        """The best keyword matches are nearly always wanted, so the gate loads them in this spare time."""
        arms = await self._by_keyword(depth)
        likely = arms.get("keyword", [])[: self._given.limit * 3 // 2]
        await self._gate.judge_all([match.id for match in likely])
        return arms

    async def _find_speakers(self, lexical: Reading[LexicalIndex]) -> None:
        if "speaker" in self._using:
            labels = {
                mention: self._vocabulary.label(self._tenant, "speaker", mention.form)
                for mention in names.mentions(self._given.query)
            }
            known = await lexical.ask(
                lexical.index.labels_in_use(list(labels.values()), Filter(self._spaces, self._where.corpus))
            )
            self._named = {mention: label for mention, label in labels.items() if label in known}

    @cached_property
    def _text(self) -> str:
        """The query without its speakers. With a name, it would be near every short turn by that speaker."""
        return names.without(self._given.query, self._named)

    @cached_property
    def _asked(self) -> Asked:
        query, now = self._given.query, self._gate.now
        plain = query_terms(self._text) if self._named else self._terms
        weights = {
            term: weight * (1 if term in plain else _NAME_WEIGHT) for term, weight in self._terms.items()
        }
        timing = Timing(Dates(query), now, zone_given(self._given))
        return Asked(
            query=query,
            terms={
                hashed: term
                for space in self._spaces
                for hashed, term in zip(self._vocabulary.terms(space, weights), weights.items(), strict=True)
            },
            speakers=frozenset(self._named.values()),
            timing=timing if "date" in self._using and timing.spans() else None,
            now=millis(now),
            unrelated_below=self._context.indexes.embedder.unrelated_below,
        )

    async def _embed(self) -> None:
        if self._given.mode != "keyword":
            with self._stage("vector"), self._context.runtime.tracing.span("embed query"):
                embedding = self._context.indexes.embedder.embed_query(self._text)
                self._embedding = await staged("vector", self._context.settings.stage_seconds, embedding)

    async def _by_keyword(self, depth: int) -> Arms:
        if (lexical := self._lexical) is None:
            return {}
        terms = {hashed: weight for hashed, (_, weight) in self._asked.terms.items()}
        standing_for = {
            variant: term
            for space in self._spaces
            for variant, term in zip(
                self._vocabulary.terms(space, self._variants),
                self._vocabulary.terms(space, self._variants.values()),
                strict=True,
            )
        }
        terms |= {variant: variants.WEIGHT * terms[term] for variant, term in standing_for.items()}

        async def search(where: Filter, limit: int) -> list[Match]:
            return variants.merged(await lexical.index.search(terms, where, limit), standing_for)

        return await self._nominate(lexical, search, depth)

    async def _by_meaning(self, depth: int) -> Arms:
        if (vector := self._vector) is None or self._embedding is None:
            return {}
        return await self._nominate(vector, partial(vector.index.search, self._embedding), depth)

    async def _nominate(self, reading: Reading[Any], search: Nominate, depth: int) -> Arms:
        """The best matches, then the best in a period that the query names, which may rank far lower."""
        arm, depth = reading.arm, max(depth, DEPTH[reading.arm])
        with self._stage(arm), self._context.runtime.tracing.span(f"search {arm}"):
            found: list[Match] = []
            dated: list[Match] = []
            for where in (self._where, *self._further):
                best = await reading.ask(search(where, depth))
                found += best
                if len(best) == depth and (timing := self._asked.timing):
                    narrower = occurring_in(where, signals.around(timing.spans()[0]))
                    dated += await reading.ask(search(narrower, _DATED)) if narrower else []
            if self._further:
                found.sort(key=lambda match: -match.score)
            return {arm: list({match.id: match for match in (*found, *dated)}.values())}
        return {}

    async def _serve(self, evidence: Evidence) -> tuple[list[Found], Ranking, int]:
        """The hits, their ranking, and how many the gate admitted. A turn that lends to a hit must be released
        too, or the ranking is made again without it.
        """
        ranking = await self._rank(evidence)
        while True:
            places = await self._admit(ranking)
            relied_on = ranking.lenders_to({place.nominee for place in places})
            lenders = await self._lenders(relied_on)
            # The hits and their lenders pass the hooks together. A lender's text goes nowhere else.
            served = [place.judged for place in places]
            unblocked = await self._gate.unblocked([*served, *lenders.values()], self._given.query)
            if not (refused := relied_on - (lenders.keys() & {each.memory.id for each in unblocked})):
                views = await self._gate.release(served, self._given.query)
                found = [
                    Found(place.nominee, view, place.judged.memory, place.repeats)
                    for place, view in zip(places, views, strict=True)
                    if view.content is not None
                ]
                return found, ranking, len(places)
            others = [each for each in ranking.evidence.lenders if each.id not in refused]
            ranking = Ranking(replace(ranking.evidence, lenders=others), self._using)

    async def _rank(self, evidence: Evidence) -> Ranking:
        """A first ranking, which ignores the speaker, chooses the turns that lend to their neighbours."""
        if self._given.mode == "hybrid" and any("thread" in each.facts for each in evidence.matches.values()):
            first = Ranking(
                evidence, [name for name in self._using if name in ("coverage", "length", "date")]
            )
            best = (evidence.matches[id_] for id_ in first.best()[:_LENDERS])
            if turns := [match for match in best if "thread" in match.facts]:
                evidence = replace(evidence, lenders=turns, threads=await self._around(turns))
        if "usefulness" in self._using and (rated := await usefulness_of(self._gate.log, evidence.matches)):
            evidence = replace(evidence, usefulness=rated)
        return Ranking(evidence, self._using)

    async def _around(self, turns: Sequence[Match]) -> list[Match]:
        if (lexical := self._lexical) and "neighbours" in self._using:
            places = defaultdict(list)
            for turn in turns:
                places[str(turn.facts["thread"])].append(turn.order)
            with self._stage("keyword"):
                return await lexical.ask(lexical.index.around(places, signals.REACH))
        return []

    async def _admit(self, ranking: Ranking) -> list[Place]:
        nominees = ranking.best()
        given, lineup, start = self._given, Lineup(self._gate, self._given, self._given.query), 0
        while len(lineup) < given.limit and start < len(nominees):
            batch = nominees[start : start + max(given.limit - len(lineup), min(start // 2, 64))]
            start += len(batch)
            admitted = await self._gate.admit_all(batch, given, "true", follow=True)
            await lineup.add(
                [
                    (nominee, judged)
                    for nominee, judged in zip(batch, admitted, strict=True)
                    if judged
                    and judged.memory.space.id in self._spaces
                    and not is_profile_summary(judged.memory)
                ]
            )
        harmful = {id_ for id_, value in ranking.evidence.usefulness.items() if value < 0}
        places = await lineup.places(given.limit, self._past, harmful)
        return await with_quoted_turns(self._gate, places, given, self._spaces, ranking.is_weak)

    @cached_property
    def _past(self) -> Past | None:
        """With `as_of` or `known_at`, the caller has said exactly when."""
        given, asked = self._given, self._asked
        periods = asked.timing.spans() if asked.timing else []
        return None if given.as_of or given.known_at else past_of(given.query, periods, asked.now)

    async def _lenders(self, ids: Collection[str]) -> dict[str, Judged]:
        """A superseded turn does not lead to its successor, which said something else."""
        fresh = [id_ for id_ in ids if id_ not in self._lending]
        admitted = await self._gate.admit_all(fresh, self._given, "true")
        self._lending.update(zip(fresh, admitted, strict=True))
        return {id_: judged for id_ in ids if (judged := self._lending[id_])}
