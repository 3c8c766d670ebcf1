"""Reads files into a plan. Nothing is sent until all are read."""

import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer import documents, notes
from fleetmem_importer.dates import Dates, Order
from fleetmem_importer.folders import Source
from fleetmem_importer.formats import Reader, reader_for, refuse_unless_text
from fleetmem_importer.plan import Place, Plan
from fleetmem_importer.report import Report
from fleetmem_importer.rows import Document, Entry, Fault, Notice, Row
from fleetmem_importer.text import WESTERN, Text, encoding_of


@dataclass(frozen=True)
class Options:
    """None: find it out from each file."""

    format: str | None = None
    encoding: str | None = None
    dates: Order | None = None
    documents: bool = False
    """Whether Markdown and text files are put whole."""
    name: str | None = None


def read_into(plan: Plan, report: Report, file: int, source: Source, options: Options) -> None:
    """A file that cannot be read stops the import if the command named it, and not if it lay in a folder."""
    try:
        with _opened(source.path) as opened:
            _read(plan, report, file, opened, source, options)
    except (FleetmemError, OSError) as error:
        known = error if isinstance(error, FleetmemError) else FleetmemError("invalid", f"{error.strerror}.")
        if source.is_named:
            raise FleetmemError(known.code, f"{source.path}: {known.detail} Nothing was imported.") from None
        plan.drop(file)
        report.fault(Place(file, 0), known.detail)


def _read(plan: Plan, report: Report, file: int, opened: BinaryIO, source: Source, options: Options) -> None:
    kind = options.format or documents.format_of(opened, source.path)
    if kind in documents.BINARY:
        _tell(report, _added(plan, report, file, documents.read_binary(opened, kind, _name(source, options))))
        return
    refuse_unless_text(opened)
    text = Text(opened, options.encoding or encoding_of(opened), source.path)
    if text.encoding == WESTERN and not options.encoding:
        report.warn("Not UTF-8, so read as Windows-1252. If it is not, give --encoding.", Place(file, 0))
    if kind is None and options.documents and source.path.lower().endswith(".txt"):
        kind = "text"
    reader = notes.read if kind in ("html", "text") else reader_for(text, source.path, kind)
    if kind in ("html", "text") or (options.documents and reader is notes.read):
        reader = partial(documents.read_text, kind or "markdown", _name(source, options))
    _stage(plan, report, file, reader, text, options.dates)


def _name(source: Source, options: Options) -> str:
    if source.path == "-" and not options.name:
        raise FleetmemError("invalid", "A document from standard input needs a --name.")
    return unicodedata.normalize("NFC", options.name or source.name)


def _stage(plan: Plan, report: Report, file: int, reader: Reader, text: Text, order: Order | None) -> None:
    """Reports problems only on a second pass, since a later date can show how to read an earlier one."""
    dates, has_problems = Dates(order), False
    for _ in _added(plan, report, file, reader(text, dates)):
        has_problems = True
    if has_problems:
        plan.drop(file)
        _tell(report, _added(plan, report, file, reader(text, Dates(order or dates.learned))))


def _tell(report: Report, problems: Iterator[tuple[Place, Fault | Notice]]) -> None:
    for place, problem in problems:
        if isinstance(problem, Notice):
            report.warn(problem.text, place)
        else:
            report.fault(place, str(problem))


def _added(
    plan: Plan, report: Report, file: int, entries: Iterator[Entry]
) -> Iterator[tuple[Place, Fault | Notice]]:
    for count, (line, entry) in enumerate(entries, 1):
        report.progress.show("Read", count)
        try:
            if isinstance(entry, Row):
                plan.add(Place(file, line), entry)
            elif isinstance(entry, Document):
                plan.add_document(Place(file, line), entry)
            else:
                yield Place(file, line), entry
        except Fault as fault:
            yield Place(file, line), fault


@contextmanager
def _opened(name: str) -> Iterator[BinaryIO]:
    """A pipe is copied to a file without a name, since it is read more than once."""
    with ExitStack() as stack:
        file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if name == "-" or not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        yield file
