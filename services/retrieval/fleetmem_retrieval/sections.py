"""The groups of notes that a briefing and a profile are made of."""

from collections.abc import Callable, Sequence
from functools import partial

from fleetmem_contracts.chat_model import MODEL, is_profile_summary
from fleetmem_contracts.fields import Kind
from fleetmem_contracts.operations.reading import Degradation, Filters, MemoryView, Recall
from fleetmem_contracts.operations.workflow import Note
from fleetmem_index.ports import Filter, Match
from fleetmem_retrieval import paging
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.filters import all_filters, index_filter
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import StageFailed
from fleetmem_retrieval.judging import Judged
from fleetmem_retrieval.lineup import Lineup
from fleetmem_retrieval.search import Search

_WEIGHED = 2_000
_SUMMARIES = 8
"""A new summary closes the earlier ones, so a subject has about one in each space."""


def by_weight(match: Match) -> float:
    bonus = {"verified": 0.1, "candidate": -0.3}.get(str(match.facts["trust"]), 0)
    return float(match.facts["importance"]) + bonus


def by_time(match: Match) -> float:
    return float(match.facts["occurred"])


class Sections:
    """For one request. With `about`, only of that subject.

    Only `relevant` has documents' passages, since one put would fill any other section.
    """

    def __init__(self, context: Context, gate: Gate, spaces: list[str], about: str | None) -> None:
        self._context = context
        self._gate = gate
        self._spaces = spaces
        self._about = about
        self.degraded: list[Degradation] = []

    async def newest(self, kinds: Sequence[Kind], limit: int) -> list[Note]:
        filters = self._filters(kinds)
        admit = partial(self._admit, filters)
        page = await paging.newest(self._context, self._gate.log, self._places(filters), admit, limit)
        self.degraded += page.degraded
        return await self._notes(page.items, filters)

    async def best(self, kinds: Sequence[Kind], by: Callable[[Match], float], limit: int) -> list[Note]:
        """Among the latest that were written."""
        filters, found = self._filters(kinds), list[Judged]()
        matches = sorted(await self._latest(filters, _WEIGHED), key=by, reverse=True)
        nominees = [match.id for match in matches]
        while nominees and len(found) < limit:
            size = max(limit - len(found), limit // 2)
            batch, nominees = nominees[:size], nominees[size:]
            await self._gate.judge_all(batch)
            admitted = [await self._admit(filters, each) for each in batch]
            found += filter(None, admitted)
        return await self._notes(found[:limit], filters)

    async def relevant(self, focus: str | None, limit: int) -> list[Note]:
        if focus is None:
            return []
        given = Recall(query=focus, about=self._about, limit=min(limit, 10))
        search = Search(self._context, self._gate, self._spaces, given)
        found, ranking = await search.run()
        self.degraded += search.degraded
        return [_note(each.view, each.repeats) for each in found if not ranking.is_weak(each.nominee)]

    async def summaries(self) -> list[Judged]:
        """The profile summaries that have not been closed, newest first. They are yet to be admitted."""
        matches = await self._latest(self._filters(["summary"], MODEL), _SUMMARIES)
        found = await self._gate.judge_all([match.id for match in matches])
        return [each for each in found if each and is_profile_summary(each.memory)]

    async def summary(self) -> list[Note]:
        """The newest that can be served, if any."""
        filters = self._filters(["summary"])
        served = await self._gate.beside([each.memory.id for each in await self.summaries()], filters)
        return [_note(view, 0) for view in await self._gate.release(served[:1]) if view.content is not None]

    def _filters(self, kinds: Sequence[Kind], author: str | None = None) -> Filters:
        return Filters(kinds=list(kinds), about=self._about, author=author)

    async def _admit(self, filters: Filters, identity: str) -> Judged | None:
        [judged] = await self._gate.judge_all([identity])
        if judged is None or judged.memory.passage or is_profile_summary(judged.memory):
            return None
        return await self._gate.admit(identity, filters, "true")

    async def _latest(self, filters: Filters, limit: int) -> list[Match]:
        try:
            reading = await self._context.lexical.reading(self._gate.log, self._spaces)
            self.degraded += reading.lag
            return await paging.older(reading, self._places(filters), None, limit)
        except StageFailed as failure:
            raise failure.as_outage() from None

    def _places(self, filters: Filters) -> list[Filter]:
        vocabulary, gate, tenant = self._context.indexes.vocabulary, self._gate, self._gate.caller.tenant
        when, bulk = gate.inheritance.active, filters.author == MODEL
        where = index_filter(vocabulary, tenant, self._spaces, filters, when, gate.now, bulk=bulk)
        return all_filters(vocabulary, tenant, where, filters, inherits=bool(gate.inheritance.through))

    async def _notes(self, memories: list[Judged], filters: Filters) -> list[Note]:
        lineup = Lineup(self._gate, filters)
        await lineup.add([(each.memory.id, each) for each in memories])
        places = await lineup.places(len(memories))
        views = await self._gate.release([place.judged for place in places])
        return [
            _note(view, place.repeats)
            for view, place in zip(views, places, strict=True)
            if view.content is not None
        ]


def _note(view: MemoryView, repeats: int) -> Note:
    return Note.model_validate({**vars(view), "repeats": repeats})
