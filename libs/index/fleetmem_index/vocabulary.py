"""How a memory is described to an index, and asked for: all that a user wrote becomes a keyed hash."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import Literal

from pydantic import JsonValue

from fleetmem_contracts.chat_model import is_profile_summary
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.labels import identity
from fleetmem_contracts.metadata import scalars
from fleetmem_index.ports import Entry
from fleetmem_text import analysis
from fleetmem_text.names import forms

VERSION = 3
"""Raised whenever an entry would differ. An index of an earlier version is then rebuilt, and serves meanwhile:
so reading must put up with entries that lack what was added. The new vector index takes its vectors from
the old one. What only the keyword index needs raises `ANALYSER_VERSION` instead.
"""

Field = Literal["state", "trust", "kind", "tag", "about", "author", "session", "thread", "speaker", "tenant"]
FAR = 2**53
"""In milliseconds: the end of what has none."""
BULK_KINDS = {"note": "passage", "summary": "profile"}
"""A document's passages and profiles' summaries come by the thousand. Each is labelled with a kind of its own, in
place of the memory's, so that a filter can leave them out.
"""


def millis(time: datetime) -> int:
    return round(time.timestamp() * 1_000_000) // 1_000


def offset_millis(time: datetime) -> int:
    return (time.utcoffset() or timedelta()) // timedelta(milliseconds=1)


@lru_cache(maxsize=256)
def _terms_of_labels(text: str) -> tuple[str, ...]:
    """A plain name gets no stems of other languages: their number would count against its memory, as length."""
    found = dict.fromkeys(analysis.terms(text))
    return tuple(term for term in found if not (text.isascii() and term.startswith("~")))


class Vocabulary:
    def __init__(self, hasher: Hasher) -> None:
        self._hash = lru_cache(maxsize=65_536)(lambda *parts: hasher(*parts, length=16))
        self._hasher = hasher
        self._identity = lru_cache(maxsize=65_536)(partial(identity, hasher))

    def label(self, tenant: str, field: Field, value: str) -> str:
        """A user's label and its pseudonym give the same."""
        if field in ("tag", "about", "session"):
            value = self._identity(tenant, value)
        return self._hash("label", tenant, field, value)

    def metadata_labels(self, tenant: str, key: str, value: JsonValue) -> list[str]:
        """One for each scalar. They are not cached, since a value may be long."""
        return [self._hasher("metadata", tenant, json.dumps(key), each, length=16) for each in scalars(value)]

    def terms(self, space: str, terms: Iterable[str]) -> list[str]:
        """Hashed with their space, so that the index does not show what two spaces have in common."""
        return [self._hash("term", space, term) for term in terms]

    def entry(self, tenant: str, memory: Memory, version: int) -> Entry:
        """Filters err on the side of matching: an index only nominates."""
        body = memory.text
        # A read that began earlier, or a branch, may see a version of its document that still has it.
        is_retired = bool(memory.passage and memory.valid_until)
        is_replaced = bool(memory.superseded_by) or is_retired
        state = "retracted" if memory.status == "retracted" else "superseded" if is_replaced else "live"
        is_bulk = memory.passage is not None or is_profile_summary(memory)
        described: list[tuple[Field, str | None]] = [
            ("tenant", tenant),
            ("state", state),
            ("state", "corrected" if state == "superseded" and (memory.correction or is_retired) else None),
            ("state", "recurred" if memory.recurred_at else None),
            ("state", "updated" if memory.update else None),
            ("trust", memory.trust),
            ("kind", BULK_KINDS.get(memory.kind, memory.kind) if is_bulk else memory.kind),
            ("author", memory.author),
            ("about", body.about),
            ("session", body.session),
            *(("tag", tag) for tag in body.tags),
        ]
        labels = [self.label(tenant, field, value) for field, value in described if value]
        labels += (each for pair in body.metadata.items() for each in self.metadata_labels(tenant, *pair))
        turn = self._turn(tenant, memory) if memory.kind == "message" else {}
        if state == "live":
            labels += f"{turn.get('thread', '')} {turn.get('speaker', '')}".split()
        earlier = sorted(map(millis, memory.occurrences))[:-1] if memory.recurred_at else ()
        return Entry(
            id=memory.id,
            version=version,
            space=memory.space.id,
            labels=labels,
            numbers={
                "order": memory.body_seq,
                "occurred": millis(memory.last_occurred_at),
                # Text that has returned was also true before; superseded text leads to its successor.
                "starts": -FAR if memory.earlier else millis(memory.valid_from),
                "ends": millis(memory.ends_at) if memory.ends_at and not is_replaced else FAR,
            },
            facts={
                "occurred": millis(memory.last_occurred_at),
                "importance": memory.importance,
                "trust": memory.trust,
                **({"offset": offset} if (offset := offset_millis(memory.last_occurred_at)) else {}),
                **({"also": " ".join(map(str, earlier))} if earlier else {}),
                **turn,
            },
            keywords=self.terms(memory.space.id, self._keywords(tenant, [*body.tags, body.about])),
        )

    def _keywords(self, tenant: str, labels: Iterable[str | None]) -> Sequence[str]:
        """A pseudonym gives none: its words would find everyone else's, and its hash is no word."""
        plain = [each for each in labels if each and not each.endswith(self._identity(tenant, each))]
        return _terms_of_labels(" ".join(plain)) if plain else ()

    def _turn(self, tenant: str, memory: Memory) -> dict[str, str | int]:
        """The facts of a conversation's turn. Its thread is its session, within its space."""
        body = memory.text
        facts: dict[str, str | int] = {}
        if body.speaker:
            facts["speaker"] = " ".join(self.label(tenant, "speaker", form) for form in forms(body.speaker))
        if body.session:
            facts["thread"] = self.label(tenant, "thread", f"{memory.space.id} {body.session}")
            facts["bytes"] = max(len(body.content.encode()), 1)
            facts["asks"] = int(any(mark in body.content for mark in "?？؟"))
        return facts
