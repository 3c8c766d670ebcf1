"""A caller's filters, twice: loosely for the indexes, and exactly for the gate."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal

from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.operations.reading import Filters
from fleetmem_index.ports import Filter, Number
from fleetmem_index.vocabulary import Field, Vocabulary, millis

When = Literal["true", "active", "ever"]
"""`true`: valid now, or at the time asked for. `active`: not superseded or expired. `ever`: those too."""


def index_filter(
    vocabulary: Vocabulary,
    tenant: str,
    spaces: Sequence[str] | None,
    given: Filters,
    when: When,
    now: datetime,
) -> Filter:
    """Without `spaces`, it covers the tenant."""
    groups: list[tuple[Field, Sequence[str | None]]] = [
        ("tenant", [tenant if spaces is None else None]),
        ("state", ["live"] if when == "active" else ["live", "superseded"]),
        ("kind", given.kinds),
        ("about", [given.about]),
        ("author", [given.author]),
        ("session", [given.session]),
        *(("tag", [tag]) for tag in given.tags),
    ]
    ranges: dict[Number, tuple[int | None, int | None]] = {}
    if given.since or given.until:
        ranges["occurred"] = (
            millis(given.since) if given.since else None,
            millis(given.until) if given.until else None,
        )
    time = given.as_of or given.known_at
    if when == "true" and time:
        ranges["starts"] = (None, millis(time))
    if when != "ever" and not given.known_at:
        ranges["ends"] = (millis(time or now), None)
    labels = [[vocabulary.label(tenant, field, each) for each in values if each] for field, values in groups]
    return Filter(spaces, [group for group in labels if group], ranges)


def matches(memory: Memory, given: Filters, identity: Callable[[str], str]) -> bool:
    """Labels are compared by `identity`, so that one finds its pseudonym."""

    def has(wanted: Sequence[str | None], present: Sequence[str | None]) -> bool:
        return not any(wanted) or set(map(identity, filter(None, wanted))) <= set(
            map(identity, filter(None, present))
        )

    body = memory.text
    return (
        (not given.kinds or memory.kind in given.kinds)
        and has(given.tags, body.tags)
        and has([given.about], [body.about])
        and given.author in (None, memory.author)
        and has([given.session], [body.session])
        and (given.since is None or given.since <= memory.occurred_at)
        and (given.until is None or memory.occurred_at <= given.until)
    )
