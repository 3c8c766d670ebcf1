"""CSV, and its relatives with semicolons, tabs or bars."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer import products
from fleetmem_importer.dates import Dates
from fleetmem_importer.rows import Entry, Fault, Fields, folded
from fleetmem_importer.text import MAX_ROW, TOO_LONG, Text

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_HEADER_WITHIN = 50
_MAX_HEADER = 2**16
_MAX_READINGS = 10
"""Bounds re-reading for the average line, so that a file full of stray quotes is read in linear time."""
_UNBALANCED = 'A quoted cell does not end at its closing quote. Write a quote inside one as "".'
_USUAL = {folded(name) for name in (*products.CONTENT, *products.OCCURRED, "id", "kind", "tags", "about")}


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]

    @property
    def known(self) -> set[str]:
        return set(map(folded, self.names)) & _USUAL


def header_of(text: Text) -> Header | None:
    """Finds the header row. A title above it or a cell below it may also look like a column's name."""
    alone: Header | None = None
    widths = set()
    for number, line in islice((each for each in text.lines() if each[1].strip()), _HEADER_WITHIN):
        readings = (Header(number, each, _cells(line, each)) for each in _DELIMITERS)
        header = max(readings, key=lambda it: (len(it.known), len(it.names)))
        width = sum(map(bool, header.names))
        has_text = not header.known.isdisjoint(products.CONTENT)
        if len(header.known) > 1:
            return header if has_text else alone
        if len(header.names) == 1:
            # With one column, a comma is part of the text.
            header = replace(header, delimiter=_NO_DELIMITER)
        if has_text and width > 1 and ("content" in header.known or width not in widths):
            if alone is None or "content" not in alone.known:
                return header
        elif has_text and width == 1 and (alone is None or header.known - alone.known == {"content"}):
            alone = header
        widths.add(width)
    return alone


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:_MAX_HEADER]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def read(text: Text, dates: Dates) -> Iterator[Entry]:
    if (header := header_of(text)) is None:
        raise FleetmemError(
            "invalid", f"None of the first {_HEADER_WITHIN} lines is a header with a column called content."
        )
    names = _distinct(header)
    # One column holds the text. Where it is empty, another with a likely name does not stand in for it.
    content = next(name for wanted in products.CONTENT for name in names if folded(name) == wanted)
    names = ["content" if name == content else name for name in names]
    for line, cells in _records(text, header):
        if isinstance(cells, Fault):
            yield line, cells
        elif any(cells[len(names) :]):
            yield (
                line,
                Fault(f"{len(cells)} cells under {len(names)} columns. Put the text in double quotes."),
            )
        elif "".join(cells) not in ("", "```") and list(map(folded, cells)) != list(
            map(folded, header.names)
        ):
            record = dict(zip(names, cells, strict=False))
            try:
                yield from ((line, row) for row in products.plain(Fields(record, dates), ("content",)))
            except Fault as fault:
                yield line, fault


def _distinct(header: Header) -> list[str]:
    names = [name or f"column {position}" for position, name in enumerate(header.names, 1)]
    first: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if (other := first.setdefault(folded(name) or name, position)) != position:
            raise FleetmemError(
                "invalid", f"Line {header.line}: columns {other} and {position} have one name. Rename one."
            )
    return names


def _records(text: Text, header: Header) -> Iterator[tuple[int, list[str] | Fault]]:
    """A quote that is never closed spoils one row: the lines that it swallowed are read again."""
    source = islice(text.lines(), header.line, None)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while numbered := again.popleft() if again else next(source, None):
            size = (size if taken else 0) + len(numbered[1])
            taken.append(numbered)
            if size > MAX_ROW:
                raise csv.Error
            yield numbered[1]

    csv.field_size_limit(MAX_ROW)
    reread = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.delimiter, skipinitialspace=True, strict=True):
                yield taken[0][0], [cell.strip() for cell in cells]
                taken.clear()
        except csv.Error:
            (line, first), last = taken[0], taken[-1][0]
            reread += len(taken) - 1
            if reread > _MAX_READINGS * last:
                yield (
                    line,
                    Fault(
                        f"Quotes do not pair up from here to line {last}, so none of those lines was read."
                    ),
                )
            else:
                yield line, Fault(TOO_LONG if len(first) > MAX_ROW else _UNBALANCED)
                again.extendleft(reversed(taken[1:]))
            taken.clear()
        else:
            return
