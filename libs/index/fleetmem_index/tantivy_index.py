"""The embedded lexical index, on tantivy, which releases the GIL and so is called from threads."""

import asyncio
import json
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import tantivy
from tantivy import DocAddress, Document, FieldType, Occur, Order, Query, Searcher

from fleetmem_index import bm25
from fleetmem_index.folders import FolderStore, engine_errors
from fleetmem_index.ports import NUMBERS, Entry, Filter, IndexMissing, IndexUnavailable, Match, Removal
from fleetmem_index.rules import latest, matches_nothing

Result = TypeVar("Result")
_WRITER_BYTES = 32_000_000
_SHORT_RUN = 256
"""So many entries cost less to list than to search for neighbours."""
_RECORDS_KEPT = 4096
_TIE = 1 - 1e-5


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


_SCHEMA = _schema()


class TantivyIndex:
    def __init__(self, path: Path) -> None:
        self.closed = False
        self._index = tantivy.Index.open(str(path))
        self._index.config_reader("manual")
        self._writer: tantivy.IndexWriter | None = None
        self._writing = threading.Lock()
        self._view = _View(self._index.searcher())

    async def put(self, documents: Sequence[tuple[Entry, Sequence[str]]]) -> None:
        await self._run(self._write, latest(documents))

    async def remove(self, removals: Sequence[Removal]) -> None:
        await self._run(self._write, latest((removal, ()) for removal in removals))

    async def search(self, terms: Mapping[str, float], where: Filter, limit: int) -> list[Match]:
        if limit < 1 or matches_nothing(where):
            return []
        return await self._run(self._view.search, terms, where, limit)

    async def newest(self, where: Filter, limit: int) -> list[Match]:
        if limit < 1 or matches_nothing(where):
            return []
        return await self._run(self._view.newest, where, limit)

    async def count(self, where: Filter) -> int:
        return 0 if matches_nothing(where) else await self._run(self._view.count, _matching(where))

    async def labels_in_use(self, labels: Sequence[str], where: Filter) -> set[str]:
        # A few look-ups take less time than going to a thread and back.
        with self._using():
            return set() if matches_nothing(where) else self._view.labels_in_use(labels, where)

    async def around(self, places: Mapping[str, Sequence[int]], reach: int) -> list[Match]:
        return await self._run(self._view.around, places, reach)

    async def close(self) -> None:
        self.closed = True
        await asyncio.to_thread(self._finish)

    async def _run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self._using():
            return await asyncio.to_thread(work, *arguments)

    def _using(self) -> AbstractContextManager[None]:
        self._check_open()
        return engine_errors(IndexUnavailable, "The lexical index failed")

    def _check_open(self) -> None:
        if self.closed:
            raise IndexMissing("The lexical index was closed or dropped.")

    def _write(self, writes: Sequence[tuple[Entry | Removal, Sequence[str]]]) -> None:
        with self._writing:
            self._check_open()
            held = self._view.versions([change.id for change, _ in writes])
            documents = {
                change.id: _document(change, terms)
                for change, terms in writes
                if change.version >= held.get(change.id, change.version)
            }
            if not documents:
                return
            # A writer that fails is not kept, and what it had not committed goes with it.
            writer, self._writer = self._writer or self._index.writer(_WRITER_BYTES, 1), None
            try:
                for id_, document in documents.items():
                    if id_ in held:
                        writer.delete_documents_by_term("id", id_)
                    writer.add_document(document)
                writer.commit()
                self._writer = writer
            finally:
                del writer  # A traceback would otherwise keep it, and its lock on the folder.
                self._index.reload()
                self._view = _View(self._index.searcher())

    def _finish(self) -> None:
        with self._writing:
            writer, self._writer = self._writer, None
            if writer:
                writer.wait_merging_threads()


class _View:
    """The index as of one commit."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._corpus = lru_cache(1024)(partial(_measure, searcher))
        self._record = lru_cache(_RECORDS_KEPT)(partial(_read_record, searcher))

    @cached_property
    def _slots(self) -> int:
        """The N of tantivy's rarity. Only an explanation reveals it, as `num_docs` leaves out the deleted."""
        [(_, at)] = self._top(Query.all_query(), 1)
        query = Query.term_query(_SCHEMA, "id", self._searcher.doc(at)["id"][0])
        steps = [json.loads(query.explain(self._searcher, at).to_json())]
        for step in steps:
            if step["description"].startswith("N,"):
                return round(float(step["value"]))
            steps.extend(step.get("details", ()))
        raise IndexUnavailable("This release of tantivy does not explain its scores as expected.")

    def versions(self, ids: list[str]) -> dict[str, int]:
        found = [at for _, at in self._top(Query.term_set_query(_SCHEMA, "id", ids), len(ids) + 1)]
        names = (self._searcher.doc(at)["id"][0] for at in found)
        return dict(zip(names, self._numbers("version", found), strict=True))

    def count(self, query: Query) -> int:
        return cast(int, cast(Any, self._searcher.search(query, 1)).count)

    def newest(self, where: Filter, limit: int) -> list[Match]:
        hits = self._top(_matching(where), limit, "order")
        return [bm25.unpack(record) for record in self._records([at for _, at in hits])]

    def labels_in_use(self, labels: Sequence[str], where: Filter) -> set[str]:
        known = (label for label in labels if self._searcher.doc_freq("labels", label))
        return {label for label in known if self._top(_all([_any("labels", [label]), _matching(where)]), 1)}

    def around(self, places: Mapping[str, Sequence[int]], reach: int) -> list[Match]:
        found: dict[int, DocAddress] = {}
        for label, orders in places.items():
            query = _any("labels", [label])
            if len(held := self._top(query, _SHORT_RUN, "order")) == _SHORT_RUN:
                held = sorted(dict(self._sides(label, orders, reach)).items(), key=lambda hit: -hit[0])
            held.reverse()
            keys = [order for order, _ in held]
            for order in orders:
                found.update(
                    held[max(bisect_left(keys, order) - reach, 0) : bisect_right(keys, order) + reach]
                )
        return [bm25.unpack(record) for record in self._records(list(found.values()))]

    def _sides(self, label: str, orders: Sequence[int], reach: int) -> Iterator[tuple[int, DocAddress]]:
        for order in orders:
            for ends, way in (((None, order), Order.Desc), ((order, None), Order.Asc)):
                query = _matching(Filter(None, [[label]], {"order": ends}))
                hits = self._searcher.search(query, reach + 1, False, "order", order=way).hits
                yield from hits

    def search(self, terms: Mapping[str, float], where: Filter, limit: int) -> list[Match]:
        scope = bm25.corpus_filter(where)
        spaces = None if scope.spaces is None else tuple(scope.spaces)
        corpus, within = self._corpus(spaces, tuple(map(tuple, scope.labels)))
        weights, clauses = {}, []
        for term, weight in terms.items():
            query = Query.term_query(_SCHEMA, "terms", term, "freq")
            anywhere = self._searcher.doc_freq("terms", term) if weight > 0 else 0
            if anywhere and (frequency := self.count(_all([query, within]))):
                weights[term] = weight * bm25.rarity(frequency, corpus.documents)
                # tantivy multiplies by its own rarity, which counts deleted documents and tombstones.
                boost = weights[term] / bm25.rarity(anywhere, max(anywhere, self._slots))
                clauses.append((Occur.Should, Query.boost_query(query, boost)))
        if not clauses:
            return []
        query = _all([Query.boolean_query(clauses), Query.const_score_query(_matching(where), 0.0)])
        return bm25.rank(self._records(self._nominate(query, limit)), weights, corpus, limit)

    def _nominate(self, query: Query, limit: int) -> list[DocAddress]:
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
        limit = min(limit, self._searcher.num_docs + 1)  # tantivy allocates for the whole limit.
        return self._searcher.search(query, limit, count=False, order_by_field=by).hits

    def _numbers(self, name: str, addresses: list[DocAddress]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values(name, addresses))

    def _records(self, addresses: list[DocAddress]) -> list[bytes]:
        return [self._record(at.segment_ord, at.doc) for at in addresses]


def _read_record(searcher: Searcher, segment: int, number: int) -> bytes:
    return cast(bytes, searcher.doc(DocAddress(segment, number))["record"][0])


def _measure(
    searcher: Searcher, spaces: Sequence[str] | None, labels: Sequence[Sequence[str]]
) -> tuple[bm25.Corpus, Query]:
    query = _matching(Filter(spaces, labels))
    lengths = searcher.aggregate(query, {"lengths": {"stats": {"field": "length"}}})["lengths"]
    return bm25.Corpus(lengths["count"], lengths["sum"]), query


def _document(change: Entry | Removal, terms: Sequence[str]) -> Document:
    """Of a removal, a tombstone: no filter matches it, since it has no space, labels or numbers."""
    document = Document()
    document.add_text("id", change.id)
    document.add_integer("version", change.version)
    if isinstance(change, Entry):
        document.add_text("space", change.space)
        for label in change.labels:
            document.add_text("labels", label)
        for name in NUMBERS:
            document.add_integer(name, change.numbers[name])
        document.add_text("terms", " ".join(terms))
        document.add_integer("length", len(terms))
        document.add_bytes("record", bm25.pack(change, terms))
    return document


def _matching(where: Filter) -> Query:
    clauses = [_any("labels", group) for group in where.labels]
    if where.spaces is not None:
        clauses.append(_any("space", where.spaces))
    for name, (low, high) in where.ranges.items():
        if (low, high) != (None, None):
            clauses.append(Query.range_query(_SCHEMA, name, FieldType.Integer, low, high))
    return _all(clauses) if clauses else Query.exists_query("order")


def _any(field: str, values: Sequence[str]) -> Query:
    terms = [Query.term_query(_SCHEMA, field, value, "basic") for value in values]
    return terms[0] if len(terms) == 1 else Query.boolean_query([(Occur.Should, term) for term in terms])


def _all(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


class TantivyStore(FolderStore[TantivyIndex]):
    def __init__(self, root: Path) -> None:
        super().__init__(root, lambda path, _: TantivyIndex(path))

    async def create(self, generation: str) -> TantivyIndex:
        return await self._create(generation, _build)


def _build(path: Path) -> None:
    tantivy.Index(_SCHEMA, str(path)).config_reader("manual")
