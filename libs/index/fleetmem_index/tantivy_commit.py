"""Reads one commit of a tantivy index. A commit never changes, so what is decoded from it can be kept."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, cast

import tantivy
from tantivy import DocAddress, FieldType, Occur, Order, Query, Searcher

from fleetmem_index import bm25
from fleetmem_index.bm25 import Record
from fleetmem_index.ports import NUMBERS, Filter, Match
from fleetmem_index.rules import places_around

_SHORT_RUN = 256
"""So many entries cost less to list than to search for neighbours."""
_RECORDS_KEPT = 4096
_RUNS_KEPT = 512
_SCOPES_KEPT = 1024
_FREQUENCIES_KEPT = 8192
_TIE = 1 - 1e-5

_Scope = tuple[tuple[str, ...] | None, tuple[tuple[str, ...], ...]]
"""A filter's spaces and labels, hashable."""
_Run = tuple[list[int], list[DocAddress]]
"""Orders, lowest first, and their documents."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("space", "labels"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    for name in ("version", "length", *NUMBERS):
        builder.add_integer_field(name, fast=True)
    builder.add_bytes_field("record", stored=True)
    return builder.build()


SCHEMA = _schema()


class Commit:
    """Its caches hold no reference to it, so they go as soon as the next commit replaces it."""

    def __init__(self, searcher: Searcher) -> None:
        self.size = searcher.num_docs
        self._searcher = searcher
        self._corpus = lru_cache(_SCOPES_KEPT)(partial(_measure, searcher))
        self._frequency = lru_cache(_FREQUENCIES_KEPT)(partial(_count_holders, searcher))
        self._anywhere = lru_cache(_FREQUENCIES_KEPT)(searcher.doc_freq)
        self._record = lru_cache(_RECORDS_KEPT)(partial(_read_record, searcher))
        self._short_run = lru_cache(_RUNS_KEPT)(partial(_list_run, searcher))

    def versions(self, ids: list[str]) -> dict[str, int]:
        if not (known := [id_ for id_ in ids if self._searcher.doc_freq("id", id_)]):
            return {}
        found = [at for _, at in self._top(Query.term_set_query(SCHEMA, "id", known), len(known) + 1)]
        names = (self._searcher.doc(at)["id"][0] for at in found)
        return dict(zip(names, self._numbers("version", found), strict=True))

    def count(self, where: Filter) -> int:
        return _count(self._searcher, _matching(where))

    def newest(self, where: Filter, limit: int) -> list[Match]:
        return self._matches([at for _, at in self._top(_matching(where), limit, "order")])

    def labels_in_use(self, labels: Sequence[str], where: Filter) -> set[str]:
        known = (label for label in labels if self._anywhere("labels", label))
        within = _matching(where)
        return {label for label in known if self._top(_all([_any("labels", [label]), within]), 1)}

    def around(self, label: str, orders: Sequence[int], reach: int) -> list[Match]:
        held, addresses = self._short_run(label) or self._sides(label, orders, reach)
        return self._matches([addresses[place] for place in places_around(held, orders, reach)])

    def statistics(self, terms: Sequence[str], scope: Filter) -> tuple[bm25.Corpus, list[int]]:
        """The documents in the scope, and how many of them hold each term."""
        key = (None if scope.spaces is None else tuple(scope.spaces), tuple(map(tuple, scope.labels)))
        return self._corpus(key), [self._frequency(key, term) for term in terms]

    def nominate(self, weights: Mapping[str, float], where: Filter, limit: int) -> list[Record]:
        """Records among which are the best `limit`. Each weight already includes its term's rarity."""
        clauses = []
        for term, weight in weights.items():
            if anywhere := self.size and self._anywhere("terms", term):
                # tantivy multiplies by its own rarity, which counts deleted documents and tombstones.
                boost = weight / bm25.rarity(anywhere, max(anywhere, self._size_with_deleted))
                clauses.append((Occur.Should, Query.boost_query(_holding(term), boost)))
        if not clauses:
            return []
        query = _all([Query.boolean_query(clauses), Query.const_score_query(_matching(where), 0.0)])
        return [self._record(at.segment_ord, at.doc) for at in self._best(query, limit)]

    @cached_property
    def _size_with_deleted(self) -> int:
        """The N in tantivy's rarity, ln((N + 1) / (n + 0.5)), solved from a score.

        Every document has exactly one id, so the BM25 score of an id is its rarity alone.
        """
        [(_, at)] = self._top(Query.all_query(), 1)
        id_ = self._searcher.doc(at)["id"][0]
        [(score, _)] = self._top(_any("id", [id_]), 1)
        return round(math.exp(score) * (self._searcher.doc_freq("id", id_) + 0.5) - 1)

    def _sides(self, label: str, orders: Sequence[int], reach: int) -> _Run:
        found: dict[int, DocAddress] = {}
        for order in orders:
            for ends, way in (((None, order), Order.Desc), ((order, None), Order.Asc)):
                query = _matching(Filter(None, [[label]], {"order": ends}))
                found.update(self._searcher.search(query, reach + 1, False, "order", order=way).hits)
        held = sorted(found)
        return held, [found[order] for order in held]

    def _best(self, query: Query, limit: int) -> list[DocAddress]:
        """tantivy breaks ties by position, so a tie for the last place is fetched whole."""
        wanted = size = bm25.nominees(limit)
        hits = self._top(query, size)
        while len(hits) == size and hits[-1][0] >= hits[limit - 1][0] * _TIE:
            size *= 8
            hits = self._top(query, size)
        if len(hits) <= wanted:
            return [at for _, at in hits]
        last = hits[limit - 1][0]
        ahead = [at for score, at in hits if score * _TIE > last]
        tied = [at for score, at in hits[len(ahead) :] if score >= last * _TIE]
        newest = sorted(zip(self._numbers("order", tied), tied, strict=True), key=lambda pair: -pair[0])
        return ahead + [at for _, at in newest[: wanted - len(ahead)]]

    def _top(self, query: Query, limit: int, by: str | None = None) -> list[tuple[Any, DocAddress]]:
        limit = min(limit, self.size + 1)  # tantivy allocates for the whole limit.
        return self._searcher.search(query, limit, count=False, order_by_field=by).hits

    def _numbers(self, name: str, addresses: list[DocAddress]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values(name, addresses))

    def _matches(self, addresses: list[DocAddress]) -> list[Match]:
        return [self._record(at.segment_ord, at.doc).match for at in addresses]


def _read_record(searcher: Searcher, segment: int, number: int) -> Record:
    return bm25.unpack(searcher.doc(DocAddress(segment, number))["record"][0])


def _list_run(searcher: Searcher, label: str) -> _Run | None:
    """All that have the label, or None if they are many."""
    hits = searcher.search(_any("labels", [label]), _SHORT_RUN, False, "order", order=Order.Asc).hits
    return None if len(hits) == _SHORT_RUN else ([order for order, _ in hits], [at for _, at in hits])


def _measure(searcher: Searcher, scope: _Scope) -> bm25.Corpus:
    stats = searcher.aggregate(_matching(Filter(*scope)), {"of": {"stats": {"field": "length"}}})["of"]
    return bm25.Corpus(stats["count"], stats["sum"])


def _count_holders(searcher: Searcher, scope: _Scope, term: str) -> int:
    if not searcher.doc_freq("terms", term):
        return 0
    return _count(searcher, _all([_holding(term), _matching(Filter(*scope))]))


def _count(searcher: Searcher, query: Query) -> int:
    return cast(int, cast(Any, searcher.search(query, 1)).count)


def _holding(term: str) -> Query:
    return Query.term_query(SCHEMA, "terms", term, "freq")


def _matching(where: Filter) -> Query:
    clauses = [_any("labels", group) for group in where.labels]
    if where.spaces is not None:
        clauses.append(_any("space", where.spaces))
    for name, (low, high) in where.ranges.items():
        if (low, high) != (None, None):
            clauses.append(Query.range_query(SCHEMA, name, FieldType.Integer, low, high))
    return _all(clauses) if clauses else Query.exists_query("order")


def _any(field: str, values: Sequence[str]) -> Query:
    terms = [Query.term_query(SCHEMA, field, value, "basic") for value in values]
    return terms[0] if len(terms) == 1 else Query.boolean_query([(Occur.Should, term) for term in terms])


def _all(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])
