"""Makes a few new entries durable with one synced append, where an engine's commit syncs many files.

An embedded index journals small puts of ids that it has never held. Any other write, and a put that does not
fit, commits the engine and clears the journal. So a removal leaves nothing of its memory here.
"""

import base64
import json
import os
import threading
import zlib
from collections.abc import Sequence
from pathlib import Path

from fleetmem_index.folders import sync
from fleetmem_index.ports import Entry, IndexMissing

Write = tuple[Entry, bytes]
MAX_ENTRIES = 64
_MAX_BYTES = 2**20


class Journal:
    """A line for each append: a checksum, then JSON. Its methods block, and may be called from any thread."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "fleetmem.journal"
        self._lock = threading.Lock()
        self._entries = self._bytes = 0
        if not self._path.exists():
            self._path.touch()
            sync(self._path, folder)

    def recover(self) -> list[Write]:
        """Call it before appending. A torn last line is left out, since its write never returned."""
        writes: list[Write] = []
        lines = self._path.read_bytes().splitlines(keepends=True)
        for number, line in enumerate(lines, 1):
            if line.endswith(b"\n") and line[:8] == _checksum(line[8:-1]):
                writes += [(Entry(*fields), base64.b64decode(body)) for *fields, body in json.loads(line[8:])]
                self._bytes += len(line)
            elif number < len(lines):
                raise IndexMissing(f"The journal {self._path} is damaged.")
        self._entries = len(writes)
        return writes

    def has_room(self, entries: int, size: int) -> bool:
        return self._entries + entries <= MAX_ENTRIES and self._bytes + size <= _MAX_BYTES

    def append(self, writes: Sequence[Write]) -> None:
        text = json.dumps([_fields(*write) for write in writes], separators=(",", ":")).encode()
        line = b"%b%b\n" % (_checksum(text), text)
        with self._lock:
            self._end_with(line, self._bytes)
            self._entries += len(writes)
            self._bytes += len(line)

    def clear(self) -> None:
        """For when the engine has committed all that is here."""
        with self._lock:
            if self._path.stat().st_size:
                self._entries = self._bytes = 0
                self._end_with(b"", 0)

    def _end_with(self, line: bytes, start: int) -> None:
        """Also cuts off whatever a failed append left after `start`."""
        with self._path.open("r+b") as file:
            file.truncate(start)
            file.seek(start)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())


def _fields(entry: Entry, body: bytes) -> list[object]:
    described = [list(entry.labels), dict(entry.numbers), dict(entry.facts)]
    return [entry.id, entry.version, entry.space, *described, base64.b64encode(body).decode()]


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
