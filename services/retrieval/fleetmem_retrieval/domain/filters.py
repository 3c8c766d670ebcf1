"""A caller's filters, twice: loosely for the indexes, and exactly for the gate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, tzinfo
from typing import Literal

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.fields import zone_of
from fleetmem_contracts.metadata import satisfies
from fleetmem_contracts.operations.reading import Filters, Recall
from fleetmem_index.ports import Filter, Number
from fleetmem_index.vocabulary import BULK_KINDS, Field, Vocabulary, millis

When = Literal["true", "active", "ever"]
"""`true`: valid now, or at the time asked for. `active`: not superseded or expired. `ever`: those too."""
_STATES = {"live": ["live"], "active": ["live", "corrected"], "stored": ["live", "superseded", "retracted"]}
"""Whether a correction still counts is for the gate to say."""
_DAY_MILLIS = 86_400_000


def index_filter(
    vocabulary: Vocabulary,
    tenant: str,
    spaces: Sequence[str] | None,
    given: Filters,
    when: When | Literal["live", "stored"],
    now: datetime,
    *,
    bulk: bool = True,
) -> Filter:
    """Without `spaces`, it covers the tenant. `live`: as `active`, for a count, which no gate corrects.

    `stored`: as `ever`, with the retracted. `bulk`: whether `given.kinds` cover their `BULK_KINDS`.
    """
    groups: list[tuple[Field, Sequence[str | None]]] = [
        ("tenant", [tenant if spaces is None else None]),
        ("state", _STATES.get(when, ["live", "superseded"])),
        ("kind", [*given.kinds, *(BULK_KINDS.get(kind) for kind in given.kinds if bulk)]),
        ("about", [given.about]),
        ("author", [given.author]),
        ("session", [given.session]),
        *(("tag", [tag]) for tag in given.tags),
    ]
    ranges: dict[Number, tuple[int | None, int | None]] = {}
    if given.since or given.until:
        ranges["occurred"] = (
            _loosely(given.since, -1) if given.since else None,
            _loosely(given.until, 2) if given.until else None,
        )
    then = given.as_of or given.known_at
    if when == "true" and then:
        ranges["starts"] = (None, millis(then))
    if when not in ("ever", "stored") and not given.known_at:
        ranges["ends"] = (millis(then or now), None)
    labels = [[vocabulary.label(tenant, field, each) for each in values if each] for field, values in groups]
    # Here an empty group stays, and matches nothing.
    metadata = [vocabulary.metadata_labels(tenant, *pair) for pair in given.where.items()]
    return Filter(spaces, [*filter(None, labels), *metadata], ranges)


def corpus_of(vocabulary: Vocabulary, caller: Caller) -> list[list[str]]:
    """For `Filter.corpus`. A bound key's scores must not show how many others' memories hold a word."""
    return [[vocabulary.label(caller.tenant, "about", caller.about)]] if caller.about else []


def with_recurring(vocabulary: Vocabulary, tenant: str, where: Filter) -> list[Filter]:
    """An index knows when a memory last occurred. So `until` takes a second filter, for those that recurred."""
    since, until = where.ranges.get("occurred", (None, None))
    if until is None:
        return [where]
    labels = [*where.labels, [vocabulary.label(tenant, "state", "recurred")]]
    return [where, replace(where, labels=labels, ranges={**where.ranges, "occurred": (since, None)})]


def occurring_in(where: Filter, period: tuple[int, int]) -> Filter | None:
    """Narrowed to a period. None if its own bounds leave nothing of that."""
    since, until = where.ranges.get("occurred", (None, None))
    start = period[0] if since is None else max(since, period[0])
    end = period[1] if until is None else min(until, period[1])
    return replace(where, ranges={**where.ranges, "occurred": (start, end)}) if start <= end else None


def _updated(vocabulary: Vocabulary, tenant: str, where: Filter, given: Filters) -> Filter:
    """An index has only a memory's present tags, metadata and expiry. So a read of how things were, by `known_at`
    or through a branch, takes a further filter, for those that were updated.
    """
    changeable = {vocabulary.label(tenant, "tag", tag) for tag in given.tags}.union(
        *(vocabulary.metadata_labels(tenant, *pair) for pair in given.where.items())
    )
    lasting = [group for group in where.labels if changeable.isdisjoint(group)]
    return replace(
        where,
        labels=[*lasting, [vocabulary.label(tenant, "state", "updated")]],
        ranges={name: ends for name, ends in where.ranges.items() if name != "ends"},
    )


def all_filters(
    vocabulary: Vocabulary, tenant: str, where: Filter, given: Filters, *, inherits: bool
) -> list[Filter]:
    """`where`, and those that nominate what it would miss."""
    past = [_updated(vocabulary, tenant, where, given)] if inherits or given.known_at else []
    return [each for one in (where, *past) for each in with_recurring(vocabulary, tenant, one)]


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
        and satisfies(body.metadata, given.where)
        and has([given.about], [body.about])
        and given.author in (None, memory.author)
        and has([given.session], [body.session])
        and (not (given.since or given.until) or any(is_within(each, given) for each in memory.occurrences))
    )


def zone_given(given: Filters) -> tzinfo | None:
    return zone_of(given.timezone) if isinstance(given, Recall) and given.timezone else None


def is_within(occurred: datetime, given: Filters) -> bool:
    """A date bounds a memory's day: at the offset it was written with, or for one in UTC, in the caller's zone."""
    zone = occurred.tzinfo if occurred.utcoffset() else zone_given(given) or UTC

    def instant(bound: datetime | date, clock: time) -> datetime:
        return bound if isinstance(bound, datetime) else datetime.combine(bound, clock, zone)

    return (given.since is None or instant(given.since, time.min) <= occurred) and (
        given.until is None or occurred <= instant(given.until, time.max)
    )


def _loosely(bound: datetime | date, days: int) -> int:
    """No offset is as much as a day, so a date's day lies between the day before and the day after, in UTC."""
    if isinstance(bound, datetime):
        return millis(bound)
    return millis(datetime.combine(bound, time.min, UTC)) + days * _DAY_MILLIS
