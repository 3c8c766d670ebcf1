"""The embedded lexical index at one moment: tantivy's last commit, and the entries journalled since."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from fleetmem_index import bm25
from fleetmem_index.ports import Entry, Filter, Match
from fleetmem_index.rules import passing, places_around
from fleetmem_index.tantivy_commit import Commit

_ORDER = attrgetter("order")


class Recent:
    """An entry that is in the journal, and not yet in a commit."""

    def __init__(self, entry: Entry, terms: Sequence[str]) -> None:
        self.entry = entry
        self.terms = terms
        self.distinct = frozenset(terms)
        self.record = bm25.unpack(bm25.pack(entry, terms))


@dataclass(frozen=True)
class View:
    """Answers as if the recent entries were committed. It never changes, so any thread may read it."""

    commit: Commit
    recent: Mapping[str, Recent]
    """By id. The commit has none of these ids."""

    def versions(self, ids: list[str]) -> dict[str, int]:
        recent = {id_: self.recent[id_].entry.version for id_ in ids if id_ in self.recent}
        return self.commit.versions(ids) | recent

    def count(self, where: Filter) -> int:
        return self.commit.count(where) + len(_within(where, self.recent.values()))

    def newest(self, where: Filter, limit: int) -> list[Match]:
        recent = (each.record.match for each in _within(where, self.recent.values()))
        return sorted([*recent, *self.commit.newest(where, limit)], key=_ORDER, reverse=True)[:limit]

    def labels_in_use(self, labels: Sequence[str], where: Filter) -> set[str]:
        found = self.commit.labels_in_use(labels, where)
        others = set(labels) - found
        holders = (each for each in self.recent.values() if not others.isdisjoint(each.entry.labels))
        return found.union(*(others.intersection(each.entry.labels) for each in _within(where, holders)))

    def around(self, places: Mapping[str, Sequence[int]], reach: int) -> list[Match]:
        recent: dict[str, list[Match]] = {}
        for each in self.recent.values():
            for label in places.keys() & each.entry.labels:
                recent.setdefault(label, []).append(each.record.match)
        found: list[Match] = []
        for label, orders in places.items():
            near = self.commit.around(label, orders, reach)
            if label in recent:
                both = sorted(near + recent[label], key=_ORDER)
                near = [both[place] for place in places_around(list(map(_ORDER, both)), orders, reach)]
            found += near
        return list({match.id: match for match in found}.values())

    def search(self, terms: Mapping[str, float], where: Filter, limit: int) -> list[Match]:
        wanted = [term for term, weight in terms.items() if weight > 0]
        scope = bm25.corpus_filter(where)
        corpus, counts = self.commit.statistics(wanted, scope)
        frequencies = dict(zip(wanted, counts, strict=True))
        recent = _within(scope, self.recent.values())
        holders = [each for each in recent if not each.distinct.isdisjoint(wanted)]
        for each in holders:
            for term in each.distinct.intersection(wanted):
                frequencies[term] += 1
        corpus = bm25.Corpus(
            corpus.documents + len(recent), corpus.length + sum(len(each.terms) for each in recent)
        )
        weights = bm25.weigh(terms, frequencies, corpus)
        records = self.commit.nominate(weights, where, limit)
        return bm25.rank(records + [each.record for each in _within(where, holders)], weights, corpus, limit)


def _within(where: Filter, recent: Iterable[Recent]) -> list[Recent]:
    passes = passing(where)
    return [each for each in recent if passes(each.entry)]
