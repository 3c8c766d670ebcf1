"""A file's bytes as text, in whatever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, TextIO

from fleetmem_contracts.errors import FleetmemError

MAX_ROW = 2_000_000
"""Characters in one row, as the file spells it."""
TOO_LONG = f"The row is past the limit of {MAX_ROW:,} characters."
WESTERN = "cp1252"
UNDECODED = "\udfff"
"""Stands for bytes that the encoding has no character for. No row that holds it is imported."""

_CHUNK = 2**16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook. Unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document. Save the sheet as CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"SQLite format 3": "a database. Use its product's export command first",
    b"%PDF-": "a PDF. Save it as Markdown",
}
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_WESTERN_PUNCTUATION = "’‘“”„«»–—…·°®™©€£\xa0\xad´"

codecs.register_error("fleetmem.mark", lambda error: (UNDECODED, getattr(error, "end", 0)))


@dataclass(frozen=True)
class Text:
    """Can be read any number of times. Every kind of line ending reads as a line feed."""

    file: BinaryIO
    encoding: str

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, self.encoding, "fleetmem.mark")
        try:
            yield text
        finally:
            # Or the wrapper would close the file. An abandoned reader may get here after it is closed.
            if not self.file.closed:
                text.detach()

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1. A line that is too long is cut just past `MAX_ROW`."""
        with self.opened() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW + 1), ""), 1):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = text.readline(_CHUNK)
                # Files that were joined have a byte order mark each.
                yield number, line.lstrip("\ufeff").removesuffix("\x1a")

    def head(self) -> str:
        try:
            with self.opened() as text:
                return text.read(_CHUNK).lstrip("\ufeff")
        except UnicodeError as error:
            # A codec refused the whole file, as UTF-16 does one without a byte order mark.
            cause = getattr(error, "reason", error)
            raise FleetmemError("invalid", f"It cannot be read with that --encoding ({cause}).") from None


def encoding_of(file: BinaryIO) -> str:
    """The only legacy encoding that is ever assumed is `WESTERN`, and only where the text then looks right."""
    file.seek(0)
    head = file.read(_CHUNK)
    for start, what in _NOT_TEXT.items():
        if head.startswith(start):
            raise FleetmemError("invalid", f"The file is {what}.")
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if even + odd > len(head) / 50:
        if min(even, odd) > max(even, odd) / 4:
            raise FleetmemError("invalid", "The file is not text. If it is, name its --encoding.")
        return "utf-16-be" if even > odd else "utf-16-le"
    if _is_mostly_utf8(file):
        return "utf-8"
    sample = _unusual_lines(file)
    if _looks_western(sample):
        return WESTERN
    raise FleetmemError("invalid", f"The file is not UTF-8. Name its --encoding{_suggestion(sample)}.")


def _is_mostly_utf8(file: BinaryIO) -> bool:
    """One damaged row must not make every other row's accents be misread."""
    good = bad = 0
    with Text(file, "utf-8").opened() as text:
        while chunk := text.read(_CHUNK):
            damaged = chunk.count(UNDECODED)
            bad += damaged
            good += sum(len(run) for run in _NON_ASCII.findall(chunk) if UNDECODED not in run)
    return good >= bad


def _unusual_lines(file: BinaryIO) -> bytes:
    file.seek(0)
    sample = b""
    while len(sample) < _CHUNK and (line := file.readline(_CHUNK)):
        if not line.isascii():
            sample += line
    return sample


def _looks_western(sample: bytes) -> bool:
    """Read wrongly, other alphabets give long runs of accents, and capitals or symbols inside words."""
    text = f" {sample.decode(WESTERN, 'replace')} "
    runs = list(_NON_ASCII.finditer(text))
    odd = 0
    for run in runs:
        before, after = text[run.start() - 1], text[run.end()]
        core = run[0].strip(_WESTERN_PUNCTUATION)
        inside = before.isalpha() and after.islower()
        odd += bool(core) and (
            len(core) > 3
            or "\ufffd" in core
            or (inside and not core.islower())
            or (before.islower() and core.isupper())
            or (len(core) > 1 and not core.isalpha())
        )
    return odd <= len(runs) / 20


def _suggestion(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(sample).best()
    return f", which may be {best.encoding}" if best else ", such as cp1251 or shift_jis"
