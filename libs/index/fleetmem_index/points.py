"""How a memory is laid out in Qdrant, embedded or not: a point for each chunk, all with one payload.

Chunk 0 is the head, which says how many chunks there are. A removal leaves a head with none.
"""

import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol
from uuid import UUID

import numpy as np

from fleetmem_index.ports import MAX_CHUNKS, Entry, Filter, Match, Number, Removal, Vectors

Payload = dict[str, Any]
KEYWORDS = ("id", "space", "labels")
RETURNED = ["id", "order", "facts", "chunks"]
_LARGEST_PAGE = 1024


class Scored(Protocol):
    @property
    def id(self) -> int | str | UUID: ...
    @property
    def score(self) -> float: ...
    @property
    def payload(self) -> Payload | None: ...


def point_ids(memory: str, chunks: int) -> list[str]:
    """UUIDs whose last four digits are the chunk's number."""
    stem = str(UUID(bytes=hashlib.blake2b(memory.encode(), digest_size=16).digest()))[:-4]
    return [f"{stem}{chunk:04x}" for chunk in range(chunks)]


def payload(entry: Entry, chunks: int) -> Payload:
    described = {"space": entry.space, "labels": list(entry.labels), "facts": dict(entry.facts)}
    numbers = {str(name): value for name, value in entry.numbers.items()}
    return {"id": entry.id, "version": entry.version, "chunks": chunks, **described, **numbers}


def tombstone(removal: Removal) -> Payload:
    return {"id": removal.id, "version": removal.version, "chunks": 0}


def choices(where: Filter) -> list[tuple[str, list[str]]]:
    """Fields, each with the values of which it must hold one."""
    spaces = [] if where.spaces is None else [("space", list(where.spaces))]
    return spaces + [("labels", list(group)) for group in where.labels]


def bounds(where: Filter) -> Mapping[Number, tuple[int | None, int | None]]:
    """With the choices, these are never empty, which keeps tombstones out: they have no such fields."""
    ranges = {name: ends for name, ends in where.ranges.items() if ends != (None, None)}
    return ranges if ranges or choices(where) else {"order": (-(2**53), None)}


def check(vectors: Vectors, dimension: int) -> None:
    if vectors.ndim != 2 or vectors.shape[1] != dimension or not 0 < len(vectors) <= MAX_CHUNKS:
        raise ValueError(
            f"This index takes 1 to {MAX_CHUNKS} vectors of {dimension} dimensions, not {vectors.shape}."
        )
    if not np.isfinite(vectors).all():
        raise ValueError("A vector holds a value that is not a finite number.")


async def nearest_memories(
    nearest: Callable[[int, list[str]], Awaitable[Sequence[Scored]]], limit: int
) -> list[Match]:
    """Asks `nearest(size, memories to leave out)` for points until they cover `limit` memories."""
    found: dict[str, Match] = {}
    seen: set[str] = set()
    size = limit
    while len(found) < limit:
        page = await nearest(size, list(seen))
        for point in page:
            if (held := point.payload) and held["id"] not in seen:
                seen.add(held["id"])
                # After a crash in mid-removal, a tombstone passes its memory's filters until that is repeated.
                if held["chunks"]:
                    chunk = int(str(point.id)[-4:], 16) if held["chunks"] > 1 else 0
                    found[held["id"]] = Match(held["id"], held["order"], held["facts"], point.score, chunk)
        if len(page) < size:
            break
        size = max(limit, min(size * 4, _LARGEST_PAGE))
    return sorted(found.values(), key=lambda match: (-match.score, -match.order))[:limit]
