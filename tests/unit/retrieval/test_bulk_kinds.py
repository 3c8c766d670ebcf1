"""A briefing examines so many entries, and passages and profiles' summaries must not use those up."""

from datetime import UTC, datetime

import pytest

from fleetmem_contracts.chat_model import MODEL
from fleetmem_contracts.events.memories import Body, Memory, Passage
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.operations.reading import Filters
from fleetmem_index.vocabulary import Vocabulary
from fleetmem_retrieval.domain.filters import index_filter

NOW = datetime(2026, 1, 1, tzinfo=UTC)
NOTE = Memory(
    id="m",
    space=Space(id="s", name="default", owner="ada"),
    kind="note",
    author="ada",
    origin="agent",
    importance=0.5,
    occurred_at=NOW,
    recorded_at=NOW,
    valid_from=NOW,
    body=Body(content="The till was mended."),
)


def is_nominated(memory, *, bulk):
    vocabulary, given = Vocabulary(Hasher("k" * 32)), Filters(kinds=[memory.kind])
    where = index_filter(vocabulary, "acme", ["s"], given, "active", NOW, bulk=bulk)
    labels = set(vocabulary.entry("acme", memory, 1).labels)
    return all(labels.intersection(group) for group in where.labels)


@pytest.mark.parametrize(
    ("changes", "is_bulk"),
    [
        ({}, False),
        ({"kind": "summary", "origin": "extracted"}, False),
        ({"passage": Passage(document="d", life=0, key="m")}, True),
        ({"kind": "summary", "origin": "extracted", "author": MODEL}, True),
    ],
)
def test_the_index_itself_can_leave_out_what_comes_by_the_thousand(changes, is_bulk):
    memory = NOTE.replace(**changes)
    assert is_nominated(memory, bulk=True)
    assert is_nominated(memory, bulk=False) is not is_bulk
