"""Finds the days, months and years that a query names. English words, and numeric dates."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

_DAY = timedelta(days=1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR = r"(?:19|20)\d\d"
_NTH = r"(?:st|nd|rd|th)?"
_FORMS = (
    rf"(?P<y>{_YEAR})[-/](?P<m>\d\d?)(?:[-/](?P<d>\d\d?)(?:t\d\d)?)?",
    rf"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>{_YEAR})",
    rf"(?P<either>\d\d?/\d\d?)/(?P<y>{_YEAR})",
    rf"(?P<d>\d\d?){_NTH} (?:of )?(?P<m>{_MONTH})(?:,? ?(?P<y>{_YEAR}))?",
    rf"(?P<m>{_MONTH}) (?P<d>\d\d?){_NTH}(?:,? ?(?P<y>{_YEAR}))?",
    rf"(?P<m>{_MONTH}),? (?:of )?(?P<y>{_YEAR})",
    # Alone, "may" and "2048" are seldom dates.
    rf"(?:in|during|of|last|this|early|mid|late)[ -](?P<m>{_MONTH})(?!,? (?:of )?\d)",
    rf"(?:in|during|of) (?P<y>{_YEAR})(?![-/]\d)",
    r"(?P<named>today|yesterday)",
    rf"last (?P<weekday>{'|'.join(_WEEKDAYS)})",
    r"(?P<which>this|last|past) (?P<unit>week|month|year)",
    rf"(?P<count>\d\d?|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s? ago",
)
_PATTERNS = [re.compile(rf"\b{form}\b", re.ASCII) for form in _FORMS]
_MAX_DATES = 4
_YEARS_BACK = 10


@dataclass(frozen=True, slots=True)
class Period:
    """In UTC. The end is not part of it."""

    start: datetime
    end: datetime


def periods(query: str, now: datetime) -> list[Period]:
    """A date without a year stands for that date in each of the last years, the latest first."""
    text, dates = query.lower(), []
    for pattern in _PATTERNS:
        for match in islice(pattern.finditer(text), _MAX_DATES):
            dates.append(match.groupdict())
            text = f"{text[: match.start()]}{'_' * len(match[0])}{text[match.end() :]}"
    today = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return [period for parts in dates[:_MAX_DATES] for period in _read(parts, today)]


def _read(parts: dict[str, str], today: datetime) -> Iterator[Period]:
    if not parts.keys() & {"y", "m"}:
        yield _relative(parts, today)
    elif "either" in parts:
        first, second = map(int, parts["either"].split("/"))
        yield from _calendar(int(parts["y"]), first, second)
        yield from _calendar(int(parts["y"]), second, first)
    else:
        month, day = parts.get("m"), int(parts["d"]) if parts.get("d") else None
        number = None if not month else int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        if parts.get("y"):
            yield from _calendar(int(parts["y"]), number, day)
        else:
            for year in range(today.year, today.year - _YEARS_BACK, -1):
                yield from (each for each in _calendar(year, number, day) if each.start <= today)


def _calendar(year: int, month: int | None, day: int | None) -> Iterator[Period]:
    """Nothing for a date that does not exist."""
    with suppress(ValueError):
        if month is None:
            yield Period(datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC))
        else:
            start = datetime(year, month, 1 if day is None else day, tzinfo=UTC)
            yield Period(start, (start + 31 * _DAY).replace(day=1) if day is None else start + _DAY)


def _relative(parts: dict[str, str], today: datetime) -> Period:
    if "named" in parts:
        start = today if parts["named"] == "today" else today - _DAY
        return Period(start, start + _DAY)
    if "weekday" in parts:
        start = today - ((today.weekday() - _WEEKDAYS.index(parts["weekday"]) - 1) % 7 + 1) * _DAY
        return Period(start, start + _DAY)
    unit = _UNITS[parts["unit"]] * _DAY
    if "count" in parts:
        middle = today + _DAY / 2 - (_COUNTS.get(parts["count"]) or int(parts["count"])) * unit
        return Period(middle - unit / 2, middle + unit / 2)
    if parts["which"] == "past":
        return Period(today - unit, today + _DAY)
    start = _start_of(parts["unit"], today)
    if parts["which"] == "this":
        return Period(start, today + _DAY)
    return Period(_start_of(parts["unit"], start - _DAY), start)


def _start_of(unit: str, day: datetime) -> datetime:
    if unit == "week":
        return day - day.weekday() * _DAY
    return day.replace(day=1, month=day.month if unit == "month" else 1)
