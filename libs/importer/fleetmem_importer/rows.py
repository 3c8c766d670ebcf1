"""What every reader gives, and how a record's fields are found however they are spelled."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from fleetmem_importer.dates import BadDate, Dates

_TAG_SEPARATORS = re.compile(r"[,;|\n]")
_NOTHING = ("", "null", "none", "nan", "n/a", "na", "-", "\\n")
_NO = (*_NOTHING, "0", "false", "no", "n", "f")


@dataclass
class Row:
    memory: dict[str, Any]
    """Arguments of `remember`. None means not given."""
    format: str
    id: str | None = None
    """The id by which other rows refer to it."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """Fields from its former store that fit no argument of `remember`."""
    dead: bool = False
    """Deleted or rejected."""
    ended: bool = False
    """No longer true, though the file may not say since when."""
    superseded_by: str | None = None
    supersedes: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    """A relation, and its target's id."""
    verdicts: list[list[str]] = field(default_factory=list)
    """The ids of an older and a newer row, and what was judged of them."""
    heading: str | None = None
    """Of a note: the outermost that it is under, which is one of its tags."""


@dataclass(frozen=True)
class Document:
    arguments: dict[str, Any]
    """Of `put_document`."""
    format: str


class Fault(Exception):
    """Why a row cannot be imported. It never repeats the row's text, which has not been screened."""


@dataclass(frozen=True)
class Notice:
    text: str


Entry = tuple[int, Row | Document | Fault | Notice]
"""With the line on which it starts."""


@lru_cache(1024)
def folded(name: str) -> str:
    """The same for `created_at`, `createdAt` and `Created At`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


class Fields:
    """Each method takes the first of the named fields that has a value. `rest` returns the unread ones."""

    def __init__(self, record: Mapping[str, Any], dates: Dates) -> None:
        self._record = {name: value for name, value in record.items() if value not in (None, "")}
        self._names = {folded(name): name for name in reversed(self._record)}
        self._known = {folded(name) for name in record}
        self._dates = dates

    def within(self, part: object) -> "Fields":
        if not isinstance(part, dict):
            raise Fault("A list that must hold objects holds something else.")
        return Fields(part, self._dates)

    def has(self, *names: str) -> bool:
        """Whether any is there, even with no value."""
        return any(folded(name) in self._known for name in names)

    def peek(self, name: str) -> str:
        """The value, normalised for comparison. The field stays in `rest`."""
        return folded(str(self._record.get(self._names.get(folded(name), ""), ""))[:100])

    def rest(self) -> dict[str, Any]:
        return {name: value for name, value in self._record.items() if value not in ([], {})}

    def take(self, *names: str) -> tuple[str, Any]:
        """The name that was found, and its value or None."""
        for name in names:
            if (key := self._names.pop(folded(name), None)) is not None:
                return name, self._record.pop(key)
        return names[0], None

    def text(self, *names: str) -> str | None:
        name, value = self.take(*names)
        return None if value is None else _text(name, value)

    def content(self, *names: str) -> str:
        if (value := self.text(*names)) is None or not value.strip():
            raise Fault(f"{names[0]} is empty.")
        return value

    def reference(self, *names: str) -> str | None:
        value = _whole(self.text(*names) or "")
        return None if value.casefold() in _NOTHING else value

    def references(self, name: str) -> list[str]:
        return list(map(_whole, self.words(name)))

    def flag(self, *names: str) -> bool:
        """Whether any is set: to yes, or to a date."""
        values = [self.take(name)[1] for name in names]
        return any(str(value).strip().casefold() not in _NO for value in values)

    def time(self, *names: str) -> datetime | None:
        name, value = self._present(*names)
        try:
            return None if value is None else self._dates.read(value)
        except BadDate as error:
            raise Fault(f"{name} {error}.") from None

    def fraction(self, name: str) -> float | None:
        if (value := self._present(name)[1]) is None:
            return None
        text = unicodedata.normalize("NFKC", str(value)).strip().replace(",", ".")
        try:
            number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            number = -1
        if not 0 <= number <= 1:
            raise Fault(f"{name} must be a number from 0 to 1.")
        return number

    def items(self, *names: str) -> list[Any]:
        """A list, JSON inside a string, or words with separators."""
        name, value = self._present(*names)
        if isinstance(value, str) and not value.lstrip().startswith("["):
            return [word for each in _TAG_SEPARATORS.split(value) if (word := each.strip())]
        value = _unquoted(name, value)
        return value if isinstance(value, list) else [] if value is None else [value]

    def words(self, *names: str) -> list[str]:
        return [_text(names[0], each) for each in self.items(*names) if each not in (None, "")]

    def mapping(self, name: str) -> dict[str, Any]:
        value = _unquoted(name, self._present(name)[1])
        if value is not None and not isinstance(value, dict):
            raise Fault(f"{name} must be a JSON object.")
        return value or {}

    def _present(self, *names: str) -> tuple[str, Any]:
        name, value = self.take(*names)
        return name, None if isinstance(value, str) and value.strip().casefold() in _NOTHING else value


def _whole(identity: str) -> str:
    """A column of numbers with gaps in it is often saved as 2.0."""
    return identity.strip().removesuffix(".0")


def _text(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        raise Fault(f"{name} must be text.")
    return value if isinstance(value, str) else json.dumps(value)


def _unquoted(name: str, value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise Fault(f"{name} is not valid JSON.") from None
