"""A file's bytes as text, in whatever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, TextIO

import chardet

from fleetmem_contracts.errors import FleetmemError

MAX_ROW = 2_000_000
"""Characters in one row, as the file spells it."""
TOO_LONG = f"The row is past the limit of {MAX_ROW:,} characters."
WESTERN = "cp1252"
UNDECODED = "\udfff"
"""Stands for bytes that the encoding has no character for. No row that holds it is imported."""

_CHUNK = 2**16
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "koi8-r", "mac_roman"),
    *("cp932", "euc_jp", "cp949", "gb18030", "big5"),
)
_CLEARLY = 0.05
"""By so much another legacy encoding must be likelier than `WESTERN`, since a few accents fit many."""
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")

codecs.register_error("fleetmem.mark", lambda error: (UNDECODED, getattr(error, "end", 0)))


class _Reader(io.RawIOBase):
    """Has a position of its own in a file that others read too, and leaves that open."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@dataclass(frozen=True)
class Text:
    """Can be read any number of times, also at once. Every kind of line ending reads as a line feed."""

    file: BinaryIO
    encoding: str
    name: str = ""

    def opened(self) -> TextIO:
        return io.TextIOWrapper(io.BufferedReader(_Reader(self.file)), self.encoding, "fleetmem.mark")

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
    """The only legacy encoding that is ever assumed is `WESTERN`. For any other, the user is asked."""
    file.seek(0)
    head = file.read(_CHUNK)
    # chardet looks at the start of a file, and the first accent may come anywhere.
    is_wide = head.count(0) > len(head) / 50
    sample = head if is_wide else _lines_beyond_ascii(file)
    if not is_wide and _is_mostly_utf8(sample):
        return "utf-8"
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CANDIDATES)
    likelihood = {codecs.lookup(it["encoding"]).name: it["confidence"] for it in guesses if it["encoding"]}
    if (best := next(iter(likelihood), None)) is None:
        raise FleetmemError("invalid", "The file is not text. If it is, name its --encoding.")
    if best.startswith("utf"):
        return best
    if likelihood[best] - likelihood.get(WESTERN, -1) < _CLEARLY:
        return WESTERN
    raise FleetmemError("invalid", f"The file is not UTF-8. Name its --encoding, which may be {best}.")


def _is_mostly_utf8(sample: bytes) -> bool:
    """chardet rules UTF-8 out for one damaged byte, and every other row's accents would be misread."""
    text = sample.decode("utf-8", "fleetmem.mark")
    return sum(len(run) for run in _NON_ASCII.findall(text) if UNDECODED not in run) >= text.count(UNDECODED)


def _lines_beyond_ascii(file: BinaryIO) -> bytes:
    file.seek(0)
    sample = bytearray()
    while len(sample) < _CHUNK and (line := file.readline(_CHUNK)):
        if not line.isascii():
            sample += line
    return bytes(sample)
