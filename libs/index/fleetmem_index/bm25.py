"""BM25 with the statistics of the searched spaces alone.

An engine's own statistics cover every tenant, and deleted documents until a merge. So an engine only
nominates, and the scores come from here: the same on every backend, whatever else the index holds.
"""

import json
import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fleetmem_index.ports import Entry, Filter, Match

K1 = 1.2
B = 0.75


@dataclass(frozen=True, slots=True)
class Corpus:
    documents: int
    length: float
    """Of all its documents together, in terms."""


def corpus_filter(where: Filter) -> Filter:
    return Filter(None, where.labels) if where.spaces is None else Filter(where.spaces)


def rarity(frequency: int, documents: int) -> float:
    return math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))


def nominees(limit: int) -> int:
    """How many to ask an engine for. The margin allows for its different idea of a usual length."""
    return limit + max(limit // 2, 50)


def pack(entry: Entry, terms: Sequence[str]) -> bytes:
    """An entry's record: a line of JSON, then a checksum and a count for each term, as 32-bit integers."""
    head = json.dumps([entry.id, entry.numbers["order"], dict(entry.facts)], separators=(",", ":"))
    counts = sorted(Counter(map(_checksum, terms)).items())
    return head.encode() + b"\n" + np.array(counts, dtype="<u4").tobytes()


def unpack(record: bytes) -> Match:
    return _head(record[: record.index(b"\n")])


@lru_cache(maxsize=8192)
def _head(line: bytes) -> Match:
    return Match(*json.loads(line))


def rank(records: Sequence[bytes], weights: Mapping[str, float], corpus: Corpus, limit: int) -> list[Match]:
    """The best of the records. Each weight already includes its term's rarity."""
    if not records:
        return []
    heads, tails = zip(*(record.split(b"\n", 1) for record in records), strict=True)
    checksums, counts = np.frombuffer(b"".join(tails), dtype="<u4").reshape(-1, 2).T
    owners = np.repeat(np.arange(len(records)), [len(tail) // 8 for tail in tails])
    lengths = np.bincount(owners, counts, len(records))
    damping = K1 * (1 - B + B * lengths * corpus.documents / corpus.length)
    scores = np.zeros(len(records))
    parts: list[dict[str, tuple[float, float]]] = [{} for _ in records]
    for term, weight in weights.items():
        found = np.flatnonzero(checksums == _checksum(term))
        owner, count = owners[found], counts[found]
        gains = weight * (K1 + 1) * count / (count + damping[owner])
        scores[owner] += gains
        for row, gain in zip(owner.tolist(), gains.round(9).tolist(), strict=True):
            parts[row][term] = (weight, gain)
    rows = zip(scores.round(9).tolist(), map(_head, heads), parts, strict=True)
    best = sorted(rows, key=lambda row: (-row[0], -row[1].order))[:limit]
    return [Match(head.id, head.order, head.facts, score, terms=held) for score, head, held in best]


def _checksum(term: str) -> int:
    return zlib.crc32(term.encode())
