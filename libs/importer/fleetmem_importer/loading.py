"""Reads files into a plan. Nothing is sent until all are read."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer.dates import Dates, Order
from fleetmem_importer.formats import Reader, reader_for
from fleetmem_importer.plan import Place, Plan
from fleetmem_importer.report import Report
from fleetmem_importer.rows import Entry, Fault, Notice, Row
from fleetmem_importer.text import WESTERN, Text, encoding_of


@dataclass(frozen=True)
class Options:
    """None: find it out from each file."""

    format: str | None = None
    encoding: str | None = None
    dates: Order | None = None


def read_into(plan: Plan, report: Report, file: int, name: str, options: Options) -> None:
    try:
        with _opened(name) as opened:
            text = Text(opened, options.encoding or encoding_of(opened))
            if text.encoding == WESTERN and not options.encoding:
                report.warn(
                    "Not UTF-8, so read as Windows-1252. If it is not, give --encoding.", Place(file, 0)
                )
            reader = reader_for(text, name, options.format)
            _stage(plan, report, file, reader, text, options.dates)
    except FleetmemError as error:
        raise FleetmemError(error.code, f"{name}: {error.detail} Nothing was imported.") from None
    except OSError as error:
        raise FleetmemError("invalid", f"{name}: {error.strerror}. Nothing was imported.") from None


def _stage(plan: Plan, report: Report, file: int, reader: Reader, text: Text, order: Order | None) -> None:
    """Reports problems only on a second pass, since a later date can show how to read an earlier one."""
    dates, has_problems = Dates(order), False
    for _ in _added(plan, report, file, reader(text, dates)):
        has_problems = True
    if has_problems:
        plan.drop(file)
        for place, problem in _added(plan, report, file, reader(text, Dates(order or dates.learned))):
            if isinstance(problem, Notice):
                report.warn(problem.text, place)
            else:
                report.fault(place, str(problem))


def _added(
    plan: Plan, report: Report, file: int, entries: Iterator[Entry]
) -> Iterator[tuple[Place, Fault | Notice]]:
    for count, (line, entry) in enumerate(entries, 1):
        report.progress.show("Read", count)
        if isinstance(entry, Row):
            try:
                plan.add(Place(file, line), entry)
            except Fault as fault:
                yield Place(file, line), fault
        else:
            yield Place(file, line), entry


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
