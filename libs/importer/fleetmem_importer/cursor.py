"""A place in a text of any length, with its line, and a way back to the start of the present row."""

import re
from typing import TextIO

_CHUNK = 2**16
_MARGIN = 256
"""Characters that are held on either side, for a pattern to look at."""


class Cursor:
    def __init__(self, text: TextIO, limit: int) -> None:
        """It holds the text from the mark on, and reads no more once that is past `limit`."""
        self._text, self._limit = text, limit
        self._held, self._mark, self._at = "\n", 1, 1
        self._is_all_read = False
        self.line = 1
        """Of the mark."""

    @property
    def taken(self) -> int:
        """Characters since the mark."""
        return self._at - self._mark

    @property
    def is_at_end(self) -> bool:
        """Whether nothing follows the mark."""
        return self._is_all_read and self._mark == len(self._held)

    @property
    def indent(self) -> int | None:
        """Of the mark, if it is the first thing on its line."""
        _, newline, before = self._held[max(self._mark - _MARGIN, 0) : self._mark].rpartition("\n")
        before = before.lstrip("\ufeff")
        return len(before) if newline and not before.strip() else None

    def take(self, end: re.Pattern[str]) -> str:
        """The text to the end of the next match, or as far as it can be held."""
        found = self._find(end)
        start, self._at = self._at, found.end() if found else len(self._held)
        return self._held[start : self._at]

    def rewind(self) -> None:
        self._at = self._mark

    def mark(self) -> None:
        self.line += self._held.count("\n", self._mark, self._at)
        self._mark = self._at

    def skip(self, pattern: re.Pattern[str]) -> str:
        """Takes the next match, however far away, and leaves the mark at its start. Or goes to the end."""
        self.mark()
        while not (found := self._find(pattern)) and not self._is_all_read:
            self._at = len(self._held) - _MARGIN
            self.mark()
        self._at = found.start() if found else len(self._held)
        self.mark()
        self._at = found.end() if found else self._at
        return found[0] if found else ""

    def _find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        while True:
            found = pattern.search(self._held, self._at)
            size = len(self._held) - self._mark
            if (found and found.end() + _MARGIN < len(self._held)) or self._is_all_read or size > self._limit:
                return found
            # What is held doubles, so that searching it again takes linear time.
            more = self._text.read(min(size, self._limit - size) + _CHUNK)
            dropped = max(self._mark - _MARGIN, 0)
            self._held, self._is_all_read = self._held[dropped:] + more, not more
            self._mark, self._at = self._mark - dropped, self._at - dropped
