"""Markdown notes, such as MEMORY.md and CLAUDE.md: a memory for each list item, paragraph and table row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Any

from fleetmem_contracts.limits import Limits
from fleetmem_importer import products
from fleetmem_importer.dates import BadDate, Dates
from fleetmem_importer.front_matter import FrontMatter, front_matter
from fleetmem_importer.markdown import Block, blocks
from fleetmem_importer.preamble import day_in_name, preamble
from fleetmem_importer.rows import Entry, Fault, Fields, Notice, Row, folded
from fleetmem_importer.text import MAX_ROW, TOO_LONG, Text

_MAX_HEADINGS = 200
_FILE_NAME = re.compile(r"(?i)\S+\.md")
"""A title such as CLAUDE.md names no subject."""
_MAX_LEAD_IN = 500
_MAX_TAG = Limits.model_fields["max_name_characters"].default
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_OPEN_TASK = "[ ] "


@dataclass(frozen=True)
class _Reading:
    """How a file's statements are worded."""

    skipped: int
    shared: dict[str, Any]
    title: str = ""
    names_title: bool = True
    """The first release left out a heading that stands alone over the whole file."""


def read(text: Text, dates: Dates) -> Iterator[Entry]:
    front = front_matter(text)
    try:
        shared = products.described(Fields(front.fields, dates))
    except Fault as fault:
        yield 1, Fault(f"The front matter was passed over: {fault}")
        shared = {}
    own = preamble(_blocks(text, front.lines), front.fields)
    # A turn is known by its words and its time, so with a title or another date it would be a second turn.
    is_turn = front.is_valid and shared.get("kind") == "message"
    if own.date and not is_turn and not shared.get("occurred_at"):
        try:
            shared["occurred_at"] = dates.read(own.date)
        except BadDate as error:
            yield 0, Notice(f"Its date was not used, as it {error}.")
    if (day := day_in_name(text.name)) and not is_turn and not shared.get("occurred_at"):
        with suppress(BadDate):
            shared["occurred_at"] = dates.read(day)
    if own.has_ended:
        yield 0, Notice("Its status says that it no longer holds, so it goes in as past.")
    title = next(
        (it for name, it in front.fields.items() if folded(name) == "title" and isinstance(it, str)), ""
    )
    former = (
        _Reading(front.lines, shared, names_title=False) if front.is_valid else _Reading(0, {}, "", False)
    )
    reading = former if is_turn else _Reading(front.lines, shared, title)
    is_empty = True
    for line, entry in _with_former(_entries(text, dates, reading), _entries(text, dates, former)):
        is_empty = is_empty and isinstance(entry, Notice)
        yield line, _ending(entry) if own.has_ended and isinstance(entry, Row) else entry
    if is_empty and (said := _all_that_it_says(text, front, title)):
        row = Row(shared | {"content": said}, "markdown")
        yield 1, _ending(row) if own.has_ended else row


def _entries(text: Text, dates: Dates, reading: _Reading) -> Iterator[Entry]:
    top = sum(each.kind == "heading" and each.depth == 1 for each in _blocks(text, reading.skipped))
    for block, headings, lead_in, said in _statements(_blocks(text, reading.skipped)):
        if block.size > MAX_ROW:
            yield block.line, Fault(TOO_LONG)
            continue
        if block.unclosed:
            yield block.line, Notice("A code fence or a comment is never closed, and runs to the file's end.")
        if said:
            titles = [
                each.text
                for each in headings
                if each.depth > 1 or top > 1 or (reading.names_title and not _FILE_NAME.fullmatch(each.text))
            ]
            path = " > ".join([reading.title, *titles] if reading.title and not top else titles)
            content = " ".join(filter(None, (path and f"{path.rstrip(':')}:", lead_in, said)))
            row = Row(_placed(reading.shared, headings, dates, said) | {"content": content}, "markdown")
            row.heading = next((each.text for each in headings if len(each.text) <= _MAX_TAG), None)
            yield block.line, row


def _with_former(entries: Iterator[Entry], former: Iterator[Entry]) -> Iterator[Entry]:
    """Tells each row how the first release worded its line, and any above it that now give no row."""
    rows = ((line, entry) for line, entry in former if isinstance(entry, Row))
    waiting = next(rows, None)
    for line, entry in entries:
        while isinstance(entry, Row) and waiting and waiting[0] <= line:
            old, waiting = waiting[1], next(rows, None)
            known = {name: old.memory.get(name) for name in ("content", "kind", "about")}
            if any(entry.memory.get(name) != value for name, value in known.items()):
                entry.memory.setdefault("formerly", []).append(known | {"tag": old.heading})
        yield line, entry


def _ending(row: Row) -> Row:
    return replace(row, memory=row.memory | {"outdated": True}, ended=True)


def _all_that_it_says(text: Text, front: FrontMatter, title: str) -> str:
    """Of a note that has only front matter or headings."""
    headings = [each.text for each in islice(_blocks(text, front.lines), _MAX_HEADINGS)]
    details = [
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in front.fields.items()
        if value and value is not title
    ]
    subject = " > ".join(dict.fromkeys(filter(None, (title, *headings))))
    return ": ".join(filter(None, (subject, "; ".join(details))))


def _blocks(text: Text, skipped: int) -> Iterator[Block]:
    return blocks(islice(text.lines(), skipped, None))


def _statements(found: Iterator[Block]) -> Iterator[tuple[Block, list[Block], str, str]]:
    """Each with its headings, and with the words that led into its list: "Never do these:" must not be lost."""
    headings: list[Block] = []
    columns: list[str] = []
    lead_in, waiting = "", None
    for block in found:
        listed = block.kind in ("item", "columns", "cells")
        if waiting and not listed:
            yield waiting, headings, "", waiting.text
        lead_in, waiting = lead_in if listed else "", None
        if block.kind == "heading":
            headings = [each for each in headings if each.depth < block.depth] + [block] * bool(block.text)
        elif block.kind == "columns":
            columns = _cells(block)
        elif block.kind == "cells":
            pairs = zip_longest(columns, _cells(block), fillvalue="")
            said = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
            yield block, headings, lead_in, said
        elif not listed and block.size <= _MAX_LEAD_IN and block.text.rstrip("*_").endswith((":", "：")):
            lead_in, waiting = block.text, block
        else:
            yield block, headings, lead_in, block.text
    if waiting:
        yield waiting, headings, "", waiting.text


def _cells(block: Block) -> list[str]:
    cells = _CELL_EDGE.split(block.text.removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _placed(shared: dict[str, Any], headings: list[Block], dates: Dates, said: str) -> dict[str, Any]:
    """Headings become tags. A date in a heading becomes the date of the memories under it."""
    titles = [each.text for each in headings]
    memory = shared | {
        "tags": [*shared.get("tags", ()), *(title for title in titles if len(title) <= _MAX_TAG)]
    }
    for heading in headings:
        if date := _DATE.search(heading.text):
            with suppress(BadDate):
                memory["occurred_at"] = dates.read(date[0])
    return memory | ({"kind": "task"} if said.startswith(_OPEN_TASK) else {})
