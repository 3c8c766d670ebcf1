"""Dates, as programs and people spell them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from dateutil import parser

Order = Literal["dmy", "mdy"]

_MAX_LENGTH = 100
_NUMBER = re.compile(r"\d+([.,]\d+)?", re.ASCII)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_IDEOGRAPHIC = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# JavaScript's `GMT+0100 (Central European Time)` is ahead of UTC. dateutil would take it to be behind.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)| \([^()]*\)$")
_UNIX, _SPREADSHEET = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30, tzinfo=UTC)
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))


class BadDate(ValueError):
    """Gives the reason. It quotes the value only if that is all digits and separators."""


class Dates:
    """Reads the dates of one file. A time without a zone is in UTC."""

    def __init__(self, order: Order | None = None) -> None:
        self._order = order
        self._evident: set[Order] = set()
        self._doubted = False

    @property
    def learned(self) -> Order | None:
        """The day and month order that other dates revealed, if some were refused as ambiguous."""
        return next(iter(self._evident)) if self._doubted and len(self._evident) == 1 else None

    def read(self, value: object) -> datetime:
        text = unicodedata.normalize("NFKC", str(value)).strip()
        try:
            if len(text) > _MAX_LENGTH:
                raise ValueError
            time = _from_number(text) if _NUMBER.fullmatch(text) else self._from_text(text)
            time = time if time.tzinfo else time.replace(tzinfo=UTC)
            time.astimezone(UTC)
        except BadDate:
            raise
        except (ValueError, ArithmeticError):
            raise BadDate("is not a date. Write it as 2026-03-01 or 2026-03-01T09:30:00Z") from None
        return time

    def _from_text(self, text: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        text = _BEFORE_OFFSET.sub("", _IDEOGRAPHIC.sub(r"\1-\2-\3 ", text))
        day_first = self._is_day_first(found) if (found := _YEAR_LAST.search(text)) else False
        one, other = (parser.parse(text, default=it, dayfirst=day_first, tzinfos=_zone) for it in _DEFAULTS)
        if one != other:
            raise BadDate("lacks a year, a month or a day")
        return one

    def _is_day_first(self, date: re.Match[str]) -> bool:
        first, second = int(date[1]), int(date[3])
        if max(first, second) > 12:
            order: Order = "dmy" if first > 12 else "mdy"
            if self._order not in (None, order):
                raise BadDate(f"is {date[0]}, which is not in the order {self._order}")
            self._evident.add(order)
            return order == "dmy"
        if self._order:
            return self._order == "dmy"
        if first == second or date[2] == ".":
            return True
        self._doubted = True
        raise BadDate(f"is {date[0]}, where day or month could be first. Give --dates dmy or --dates mdy")


def _from_number(text: str) -> datetime:
    """The ranges that are accepted do not overlap, so the unit is never a guess."""
    if text.isdigit() and len(text) in (8, 14):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text.replace(",", "."))
    if 20_000 <= number < 80_000:
        return _SPREADSHEET + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**10:
            return _UNIX + timedelta(microseconds=round(number * (10**6 / per_second)))
    raise ValueError


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise BadDate("has a zone's abbreviation, which can mean several. Write an offset, such as -05:00")
    return offset or 0
