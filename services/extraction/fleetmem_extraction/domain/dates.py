"""Resolves relative dates in English against when they were said, by the speaker's own calendar."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "this morning": 0,
    "tonight": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_UNIT = "day|week|month|year"
RELATIVE = re.compile(
    rf"\b(?:(?P<day>{'|'.join(_DAYS)})"
    rf"|(?<![.,-])(?P<count>[0-9]{{1,3}}|a|{'|'.join(_COUNTS)}) (?P<units>{_UNIT})s? ago"
    # "The last week of March" is not last week.
    rf"|(?<!the )(?P<way>last|next) (?:(?P<unit>week|month|year)|(?P<weekday>{'|'.join(_WEEKDAYS)}))(?! of\b))\b",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class _Period:
    start: date
    name: str


def occurred(quotation: str, said: datetime) -> datetime:
    """Where it names one time past, noon of that day, which is the same day in UTC. Otherwise when it was said."""
    starts = {period.start for match in RELATIVE.finditer(quotation) if (period := _period(match, said))}
    if len(starts) == 1 and (start := starts.pop()) < said.date():
        return datetime.combine(start, time(12), said.tzinfo)
    return said


def anchored(text: str, said: datetime) -> str:
    """With the date after each relative one, so that it stays true."""

    def anchor(match: re.Match[str]) -> str:
        period = _period(match, said)
        return match[0] if period is None or period.name in text else f"{match[0]} ({period.name})"

    return RELATIVE.sub(anchor, text)


def _period(match: re.Match[str], said: datetime) -> _Period | None:
    part = {name: value.lower() for name, value in match.groupdict().items() if value}
    way = -1 if part.get("way") == "last" else 1
    unit = part.get("units") or part.get("unit") or "day"
    if "day" in part:
        steps = _DAYS[part["day"]]
    elif "weekday" in part:
        steps = way * ((way * (_WEEKDAYS.index(part["weekday"]) - said.weekday())) % 7 or 7)
    elif count := part.get("count"):
        steps = -(int(count) if count.isdigit() else 1 if count == "a" else _COUNTS.index(count) + 1)
    else:
        steps = way
    try:
        return _shifted(said.date(), unit, steps)
    except (OverflowError, ValueError):
        return None


def _shifted(today: date, unit: str, steps: int) -> _Period:
    if unit == "year":
        start = date(today.year + steps, 1, 1)
        return _Period(start, str(start.year))
    if unit == "month":
        start = today + relativedelta(months=steps, day=1)
        return _Period(start, start.isoformat()[:7])
    if unit == "week":
        start = today + relativedelta(weeks=steps, days=-today.weekday())
        return _Period(start, f"week of {start}")
    start = today + relativedelta(days=steps)
    return _Period(start, start.isoformat())
