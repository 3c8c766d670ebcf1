"""fleetmem's own export, written and read: JSON Lines, and Markdown that holds the same."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.printing import literal, visible
from fleetmem_importer.dates import Dates
from fleetmem_importer.markdown import FENCE, closes
from fleetmem_importer.products import is_dead
from fleetmem_importer.rows import Document, Entry, Fault, Fields, Notice, Row
from fleetmem_importer.text import MAX_ROW, TOO_LONG, Text

FORMAT = "fleetmem"
PARTIAL = "fleetmem-partial"
"""The format of a document that was exported without some of its passages."""
DOCUMENT = "document"
"""The `kind` of a line that holds a whole document."""
MARK = "fleetmem_export"
VERSION = 1
"""Every line says its version, so exports can be filtered, split and joined."""
VERDICT = ("older", "newer", "verdict")
"""The fields of each of a line's `verdicts`."""
MARKDOWN_MARK = re.compile(rf"\s*<!-- {MARK} (\d{{1,9}}) -->")

_FIELD = re.compile(r"[-*] (\w+): `(.*)`\s*")


def as_line(memory: Mapping[str, Any]) -> str:
    return literal({MARK: VERSION, **memory}) + "\n"


def markdown_title(space: str) -> str:
    return f"<!-- {MARK} {VERSION} -->\n# Memories in {_span(space)}\n"


def as_markdown(memory: Mapping[str, Any]) -> str:
    """All that users wrote is inside code, where it can be no link, image, heading or HTML."""
    shown = "\n".join("\t".join(map(visible, line.split("\t"))) for line in memory["content"].split("\n"))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    # Where a character had to be escaped, the exact text is a field too.
    fields = {
        name: value
        for name, value in memory.items()
        if value not in (None, [], {}) and (name, value) != ("content", shown)
    }
    heading = f"{memory['kind']}, {memory['occurred_at'][:10]}, {memory['status']}"
    details = "".join(f"- {name}: {_span(value)}\n" for name, value in fields.items())
    return f"\n## {heading}\n\n{fence}text\n{shown}\n{fence}\n\n{details}"


def _span(value: object) -> str:
    return "`" + literal(value).replace("`", "\\u0060") + "`"


def incomplete(left_out: int) -> str:
    return f"The export lacks {left_out:,} of this document's passages, which were withheld or forgotten."


def read(fields: Fields) -> Iterator[Row | Document | Notice]:
    if fields.reference(MARK) != str(VERSION):
        raise FleetmemError("invalid", f"The export is not of version {VERSION}. Install a newer fleetmem.")
    if fields.peek("kind") == DOCUMENT:
        texts = {name: fields.content(name) for name in ("name", "content", "format")}
        labels = {
            "tags": fields.words("tags"),
            "metadata": fields.mapping("metadata"),
            "about": fields.text("about"),
        }
        if isinstance(left_out := fields.take("left_out")[1], int) and left_out > 0:
            yield Notice(incomplete(left_out))
            yield Document(texts | labels, PARTIAL)
        else:
            yield Document(texts | labels, FORMAT)
        return
    identity = fields.text("id")
    if is_dead(fields):
        yield Row({}, FORMAT, identity, dead=True)
        return
    memory = {
        "content": fields.content("content"),
        "tags": fields.words("tags"),
        "metadata": fields.mapping("metadata"),
        "importance": fields.fraction("importance"),
        **{name: fields.text(name) for name in ("kind", "about", "session", "speaker")},
        **{name: fields.time(name) for name in ("occurred_at", "valid_from", "valid_until", "expires_at")},
        "recurred_at": fields.words("recurred_at"),
        "former_id": identity,
    }
    row = Row(memory, FORMAT, identity, superseded_by=fields.text("superseded_by"))
    row.sources = fields.words("sources")
    row.links = [
        (it.content("relation"), it.content("target")) for it in map(fields.within, fields.items("links"))
    ]
    row.verdicts = [
        [it.content(name) for name in VERDICT] for it in map(fields.within, fields.items("verdicts"))
    ]
    row.ended = fields.text("status") in ("superseded", "expired")
    # Only `superseded_by` is used: for a text that became true again, `supersedes` is out of date.
    fields.take("supersedes")
    intervals = [fields.within(each) for each in fields.items("earlier")]
    row.provenance = fields.rest()
    for interval in intervals:
        times = {name: interval.time(name) for name in ("valid_from", "valid_until")}
        successor = interval.text("superseded_by")
        yield Row(memory | times, FORMAT, None, row.provenance, ended=True, superseded_by=successor)
    yield row


def read_markdown(text: Text, dates: Dates) -> Iterator[Entry]:
    mark = MARKDOWN_MARK.match(text.head())
    for start, record in _sections(text):
        try:
            if isinstance(record, Fault):
                raise record
            yield from ((start, row) for row in read(Fields({MARK: mark and mark[1], **record}, dates)))
        except Fault as fault:
            yield start, fault


def _sections(text: Text) -> Iterator[tuple[int, dict[str, Any] | Fault]]:
    start, size, fence = 0, 0, ""
    lines: list[str] = []
    details: list[tuple[str, str]] = []
    for number, line in text.lines():
        if not fence and line.startswith("## "):
            if start:
                yield start, _record(lines, details, size)
            start, size, lines, details = number, 0, [], []
        size += len(line)
        if fence and closes(line, fence):
            fence = ""
        elif not fence and (opening := FENCE.match(line)):
            fence = opening[1]
        elif size > MAX_ROW:
            continue
        elif fence:
            lines.append(line)
        elif found := _FIELD.fullmatch(line):
            details.append((found[1], found[2]))
    if start:
        yield start, _record(lines, details, size)


def _record(lines: list[str], details: list[tuple[str, str]], size: int) -> dict[str, Any] | Fault:
    if size > MAX_ROW:
        return Fault(TOO_LONG)
    try:
        fields = {name: json.loads(value) for name, value in details}
    except (ValueError, RecursionError):
        return Fault("A field under this heading is not valid JSON.")
    if "status" not in fields:
        return Fault("The fields under this heading are missing. The file may be cut short.")
    return {"content": "".join(lines).removesuffix("\n"), **fields}
