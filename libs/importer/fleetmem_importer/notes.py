"""Markdown notes, such as MEMORY.md and CLAUDE.md: a memory for each list item, paragraph and table row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

import yaml

from fleetmem_contracts.limits import Limits
from fleetmem_importer import products
from fleetmem_importer.dates import BadDate, Dates
from fleetmem_importer.markdown import Block, blocks
from fleetmem_importer.rows import Entry, Fault, Fields, Notice, Row
from fleetmem_importer.text import MAX_ROW, TOO_LONG, Text

_MAX_FRONT_MATTER = 200
_MAX_LEAD_IN = 500
_MAX_TAG = Limits.model_fields["max_name_characters"].default
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_OPEN_TASK = "[ ] "


def read(text: Text, dates: Dates) -> Iterator[Entry]:
    front, skipped = _front_matter(text)
    try:
        shared = products.described(Fields(front, dates))
    except Fault as fault:
        yield 1, Fault(f"The front matter was passed over: {fault}")
        shared = {}
    # A heading that stands alone over the whole file is its title, and would add nothing to each memory.
    top = sum(each.kind == "heading" and each.depth == 1 for each in _blocks(text, skipped))
    for block, headings, lead_in, said in _statements(_blocks(text, skipped)):
        if block.size > MAX_ROW:
            yield block.line, Fault(TOO_LONG)
            continue
        if block.unclosed:
            yield block.line, Notice("A code fence or a comment is never closed, and runs to the file's end.")
        if said:
            path = " > ".join(each.text for each in headings if each.depth > 1 or top > 1)
            content = " ".join(filter(None, (path and f"{path.rstrip(':')}:", lead_in, said)))
            yield block.line, Row(_placed(shared, headings, dates, said) | {"content": content}, "markdown")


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


def _front_matter(text: Text) -> tuple[dict[str, Any], int]:
    """Its fields, and the line on which it ends. What is not a YAML mapping is read as Markdown."""
    lines: list[str] = []
    for number, line in islice(text.lines(), _MAX_FRONT_MATTER):
        if lines and line.rstrip() in ("---", "..."):
            fields = _mapping("".join(lines))
            return fields, number if fields else 0
        if lines or line.rstrip() == "---":
            lines.append(line)
        elif line.strip():
            break
    return {}, 0


def _mapping(source: str) -> dict[str, Any]:
    try:
        # Aliases can unfold without bound. BaseLoader makes only text, lists and mappings.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(source, yaml.BaseLoader)):
            return {}
        fields = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}
