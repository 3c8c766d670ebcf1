"""json-stream's parser, started at a cursor."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO, Self

import json_stream
from json_stream.base import TokenType
from json_stream_rs_tokenizer import RustTokenizer

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer.cursor import Cursor
from fleetmem_importer.rows import Fault
from fleetmem_importer.text import UNDECODED

MAX_RECORD = 64_000_000
"""Characters of a whole conversation, with all that its tools gave."""
_MAX_DEPTH = 500
_MAX_BITS = 14_000
"""Python refuses to print a longer number."""
_TOKEN_END = re.compile(r'[\[\]{},:"\s]')
_BRACKET = re.compile(r"[\[\]{}]")
_SURROGATE = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]|(u[dD][89a-fA-F][0-9a-fA-F]{2}))")
_STAND_IN = "\ufdd0\uffff\ufdef"
"""For half a character, which the tokenizer refuses even in a field that is not imported."""
_CAUSES = {
    "end of file": "the file ends in the middle of it",
    "after strin|comma or colon": "a comma or a colon is missing, or a quotation mark is out of place",
    "escape|unicode": "a backslash begins no known escape",
    "number|digit": "a number is misspelled or too long",
    "nested": f"it is nested more than {_MAX_DEPTH} deep",
    "": "a character is out of place",
}
"""By the words of the library's message, which may quote text that has not been screened."""


class Parser:
    """The library is handed no more text than it needs, so the cursor is always where the parser is."""

    def __init__(self, cursor: Cursor, inside: str = "") -> None:
        """`inside` is the bracket of a list or a wrapper that the cursor is already in."""
        self._cursor, self._inside = cursor, inside
        self._is_in_record, self._limit = False, MAX_RECORD

    def load(self) -> Any:
        """A list or an object is read only as it is iterated over."""
        value = json_stream.load(self._pieces(), tokenizer=self._tokens)
        self._is_in_record = not self._inside
        return value

    def whole(self, value: Any, limit: int = MAX_RECORD) -> Any:
        self._is_in_record, self._limit = True, min(self._cursor.taken + limit, MAX_RECORD)
        value = json_stream.to_standard_types(value)
        self._is_in_record, self._limit = not self._inside, MAX_RECORD
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Raises a `Fault` for bad JSON."""
        if isinstance(error, ValueError | StopIteration):
            if self._cursor.taken > self._limit:
                raise Fault(f"The record is past the limit of {self._limit:,} characters.") from None
            cause = next(cause for words, cause in _CAUSES.items() if re.search(words, str(error)))
            raise Fault(f"Not valid JSON: {cause}.") from None
        if isinstance(error, OSError):
            # The tokenizer turns all that is raised while it reads into the text of an OSError.
            if "KeyboardInterrupt" in str(error):
                raise KeyboardInterrupt from None
            raise FleetmemError("invalid", f"Reading failed after line {self._cursor.line}.") from error

    def _pieces(self) -> Iterator[str]:
        while piece := self._cursor.take(_BRACKET if self._is_in_record else _TOKEN_END):
            if self._cursor.taken > self._limit:
                return
            if self._cursor.taken == len(piece):
                # For what was passed over before the mark.
                yield " "
            piece = _SURROGATE.sub(lambda it: _STAND_IN if it[1] else it[0], piece)
            yield piece.replace(UNDECODED, _STAND_IN)

    def _tokens(self, file: BinaryIO) -> Iterator[tuple[int, Any]]:
        """Without commas: the library needs none, and refuses one that is left before a bracket."""
        depth, follows_value = 0, False
        opening = [(TokenType.OPERATOR, bracket) for bracket in self._inside]
        tokens: Any = RustTokenizer(file, buffering=2**13, correct_cursor=False)
        for kind, token in chain(opening, tokens):
            sign = token if kind == TokenType.OPERATOR else ""
            # Or a record that was cut short would take in those after it.
            if follows_value and self._is_in_record and sign in ("", "[", "{"):
                raise ValueError("no comma or colon")
            follows_value = sign in ("", "]", "}")
            if (depth := depth + (sign in ("[", "{")) - (sign in ("]", "}"))) > _MAX_DEPTH:
                raise ValueError("nested")
            if isinstance(token, int) and token.bit_length() > _MAX_BITS:
                raise ValueError("number")
            if sign != ",":
                yield kind, token.replace(_STAND_IN, UNDECODED) if kind == TokenType.STRING else token
