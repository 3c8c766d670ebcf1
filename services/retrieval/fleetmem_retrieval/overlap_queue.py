"""Reads the overlap queue. The keyword index nominates pairs, and the log decides."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from fleetmem_contracts import subjects
from fleetmem_contracts.events.overlaps import Overlap, Verdict, ends_of
from fleetmem_contracts.operations.overlaps import OverlapView, VerdictView
from fleetmem_contracts.operations.reading import Degradation, Filters
from fleetmem_index.ports import Filter, LexicalIndex
from fleetmem_index.queue import Queue, Stage
from fleetmem_retrieval import paging
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.domain.budget import excerpt
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.index_reader import Reading, StageFailed
from fleetmem_retrieval.judging import Judged
from fleetmem_retrieval.paging import Page
from fleetmem_store.corrections import judge_in
from fleetmem_store.domain.judging import Judge
from fleetmem_store.overlaps import pairs_at
from fleetmem_store.progress import Progress
from fleetmem_store.rules import rulebook

_COUNTED_ONE_BY_ONE = 50


@dataclass(frozen=True, slots=True)
class Pair:
    overlap: Overlap
    older: Judged
    newer: Judged


Wanted = Callable[[Pair], Awaitable[bool]]


class OverlapQueue:
    """For one request. Its methods raise `unavailable` while the keyword index is down."""

    def __init__(
        self, context: Context, gate: Gate, spaces: Sequence[str] | None, about: str | None = None
    ) -> None:
        """Without `spaces`, of the tenant. With `about`, of that subject."""
        self._about = about
        self._spaces = spaces
        self._context = context
        self._gate = gate
        self._queue = Queue(context.indexes.vocabulary, gate.log.tenant)
        self._judges: dict[str, Judge] = {}

    async def unsettled(self, limit: int, cursor: str | None = None) -> Page[Pair]:
        """A pair with a proposal is only for those who may decide it."""
        return await self.page(await self.waiting("open", "proposed"), self._is_due, limit, cursor)

    async def count(self) -> int:
        """Past 50, the index's count of those on which nobody has spoken, which is not checked against the log."""
        page = await self.unsettled(_COUNTED_ONE_BY_ONE)
        if page.next_cursor is None:
            return len(page.items)
        reading = await self._reading()
        try:
            return max(await reading.ask(reading.index.count(await self.waiting("open"))), len(page.items))
        except StageFailed as failure:
            raise failure.as_outage() from None

    async def of(self, memory: str, limit: int, cursor: str | None) -> Page[Pair]:
        async def any_pair(_: Pair) -> bool:
            return True

        return await self.page(
            self._queue.about(self._queue.of([memory]), self._about), any_pair, limit, cursor
        )

    async def waiting(self, *stages: Stage) -> Filter:
        rules = (await rulebook(self._gate.log)).rules.values()
        distrusted = [rule.principal for rule in rules if rule.principal]
        where = self._queue.waiting(self._spaces, stages, distrusted, self._gate.now)
        return self._queue.about(where, self._about)

    async def page(self, where: Filter, wanted: Wanted, limit: int, cursor: str | None = None) -> Page[Pair]:
        async def admit(identities: Sequence[str]) -> list[Pair | None]:
            ends = [ends_of(each) for each in identities]
            overlaps = await pairs_at(self._gate.log, filter(None, ends))
            await self._gate.judge_all([identity for each in overlaps for identity in each])
            pairs = [await self._active(overlaps.get(each)) if each else None for each in ends]
            return [pair if pair and await wanted(pair) else None for pair in pairs]

        return await paging.page(await self._reading(), [where], admit, lambda _: 0, limit, cursor)

    async def views(self, pairs: Sequence[Pair]) -> list[OverlapView]:
        """Without those of which a hook keeps a text back."""
        released = await self._gate.release([each for pair in pairs for each in (pair.older, pair.newer)])
        shown = {view.id: excerpt(view) for view in released if view.content is not None}
        return [
            OverlapView(
                id=pair.id,
                older=shown[pair.older],
                newer=shown[pair.newer],
                proposal=_view(pair.proposal),
                settled=_view(pair.verdict),
            )
            for pair in (each.overlap for each in pairs)
            if pair.older in shown and pair.newer in shown
        ]

    async def lag(self) -> list[Degradation]:
        """Call it before reading a page. It takes a new barrier, so what was found by now is in that page."""
        log = self._gate.log
        searched, _ = await Progress(self._context.runtime.store.state).load(log.tenant)
        rests = [(">",)] if self._spaces is None else [(space, "*") for space in self._spaces]
        patterns = [subjects.aggregate("memory", log.tenant, *rest) for rest in rests]
        is_behind = await log.written_since(searched, patterns)
        log.refresh()
        reason = "Pairs are still being sought among recent writes. Call again shortly."
        return [Degradation(stage="overlaps", reason=reason)] if is_behind else []

    async def _reading(self) -> Reading[LexicalIndex]:
        try:
            return await self._context.lexical.reading(self._gate.log, self._spaces, also=Overlap.aggregate)
        except StageFailed as failure:
            raise failure.as_outage() from None

    async def _active(self, overlap: Overlap | None) -> Pair | None:
        ends = await self._gate.beside([overlap.older, overlap.newer], Filters(), "active") if overlap else []
        return Pair(overlap, *ends) if overlap and len(ends) == 2 else None

    async def _is_due(self, pair: Pair) -> bool:
        if (proposal := pair.overlap.proposal) is None:
            return pair.overlap.verdict is None and not (pair.older.rule or pair.newer.rule)
        gate, older = self._gate, pair.older.memory
        if older.space.id not in self._judges:
            self._judges[older.space.id] = await judge_in(gate.log, gate.caller, older.space)
        return self._judges[older.space.id].decides(proposal.says, older, pair.newer.memory)


def _view(verdict: Verdict | None) -> VerdictView | None:
    return VerdictView(verdict=verdict.says, judge=verdict.judge, at=verdict.at) if verdict else None
