"""What an import says while it runs, on standard error, and at its end."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from fleetmem_contracts.printing import visible
from fleetmem_importer.plan import Place

_MAX_PROBLEMS = 1_000


class Progress:
    """A line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._shown = time.monotonic()

    def show(self, what: str, done: int, total: int | None = None) -> None:
        if done == total or time.monotonic() - self._shown > (0.2 if self._terminal else 10):
            self._shown = time.monotonic()
            text = f"{what} {done:,}" + (f" of {total:,} ({done * 100 // total}%)" if total else "")
            _write(f"\r\x1b[K{text}" if self._terminal else f"{text}\n")

    def say(self, text: str) -> None:
        self.clear()
        _write(f"{visible(text)}\n")

    def clear(self) -> None:
        if self._terminal:
            _write("\r\x1b[K")


def _write(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


class Report:
    def __init__(self, files: Sequence[str]) -> None:
        self.counts: Counter[str] = Counter()
        self.redactions: Counter[str] = Counter()
        self.progress = Progress()
        self._files = files
        self._problems: list[dict[str, Any]] = []
        self._warnings: list[str] = []

    def fault(self, place: Place, detail: str) -> None:
        self.counts["failed"] += 1
        self.progress.say(f"{self._where(place)}{detail}")
        if len(self._problems) < _MAX_PROBLEMS:
            self._problems.append({"file": self._files[place.file], "line": place.line, "detail": detail})

    def warn(self, text: str, place: Place | None = None) -> None:
        self._warnings.append(f"{self._where(place) if place else ''}{text}")
        self.progress.say(f"Warning: {self._warnings[-1]}")

    def details(self) -> dict[str, Any]:
        """Warnings and problems for JSON output. They were also printed on standard error."""
        return {"warnings": self._warnings, "problems": self._problems}

    def _where(self, place: Place) -> str:
        return f"{self._files[place.file]}{f', line {place.line}' if place.line else ''}: "
