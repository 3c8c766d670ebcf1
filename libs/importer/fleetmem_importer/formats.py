"""Which reader a file needs."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import BinaryIO

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer import json_files, notes, own, tables
from fleetmem_importer.dates import Dates
from fleetmem_importer.rows import Entry
from fleetmem_importer.text import Text

Reader = Callable[[Text, Dates], Iterator[Entry]]

_READERS: dict[str, Reader] = {"json": json_files.read, "csv": tables.read, "markdown": notes.read}
SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".md", ".markdown", ".mdc"), "markdown"),
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook. Unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document. Save the sheet as CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"SQLite format 3": "a database. Use its product's export command first",
}
_JSON = re.compile(r'\s*(\{\s*(["}]|//)|\[\s*([{\]]|//))')
_MARKDOWN = re.compile(r"^(#{1,6} |[-*] |---$)", re.MULTILINE)


def refuse_unless_text(file: BinaryIO) -> None:
    """Of the files that people mistake for one that can be imported."""
    file.seek(0)
    head = file.read(max(map(len, _NOT_TEXT)))
    for start, what in _NOT_TEXT.items():
        if head.startswith(start):
            raise FleetmemError("invalid", f"The file is {what}.")


def reader_for(text: Text, name: str, given: str | None) -> Reader:
    head = text.head()
    if own.MARKDOWN_MARK.match(head):
        return own.read_markdown
    if given:
        return _READERS[given]
    if _JSON.match(head) or not head.strip():
        return json_files.read
    if named := SUFFIXES.get(PurePath(name).suffix.lower()):
        return _READERS[named]
    header = tables.header_of(text)
    if header and "content" in header.known and not _MARKDOWN.match(head):
        return tables.read
    if _MARKDOWN.search(head):
        return notes.read
    if header:
        return tables.read
    raise FleetmemError(
        "invalid", "It is not JSON, Markdown, or CSV with a content column. If it is, give --format."
    )
