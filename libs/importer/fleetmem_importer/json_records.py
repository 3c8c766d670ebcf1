"""The records of JSON Lines, arrays, and objects that wrap arrays, in any mixture.

A parser stops at the first fault. Another is then started at the next record.
"""

import re
from collections.abc import Collection, Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TextIO

from json_stream.base import TransientStreamingJSONList as List
from json_stream.base import TransientStreamingJSONObject as Object

from fleetmem_importer.cursor import Cursor
from fleetmem_importer.json_parser import MAX_RECORD, Parser
from fleetmem_importer.rows import Fault, folded

_SHORT_LIST = 2**12
"""Characters. A text that comes after such a list can still show that its object is a record."""
_BETWEEN = re.compile(r"(?:^[ \t\ufeff]*(?://|#|```).*|[\s\ufeff\x1a\x1e,])*+", re.MULTILINE)
_ONE, _LINE_END = re.compile("."), re.compile("\n")
_SIGN = re.compile(r'\\.|["\[\]{},]', re.DOTALL)
_CUT_SHORT = "The file ends in the middle of its JSON, so rows may be missing."


@dataclass(frozen=True)
class Record:
    value: Any
    within: str = ""
    """The folded name of the list that holds it."""
    size: int = 0


@dataclass(frozen=True)
class Wrapper:
    """The other members of an object that wraps lists. It is yielded after their records."""

    members: dict[str, Any]


Found = tuple[int, Record | Wrapper | Fault]


class JsonRecords:
    def __init__(self, text: TextIO, lists: Mapping[str, Collection[str]]) -> None:
        """An outermost object is a wrapper if it has one of `lists`, and none of the texts given for that."""
        self._cursor, self._lists = Cursor(text, MAX_RECORD), lists

    def __iter__(self) -> Iterator[Found]:
        while self._to_next():
            indent = self._cursor.indent
            try:
                yield from self._outermost()
            except Fault as fault:
                yield self._cursor.line, fault
                self._skip_lines(indent or 0, in_list=False)

    def _outermost(self) -> Iterator[Found]:
        """An object is read as a record, unless or until it shows itself to be a wrapper."""
        cursor, record, types = self._cursor, {}, dict[str, type]()
        if cursor.take(_ONE) == "[":
            yield from self._list("")
            return
        cursor.rewind()
        try:
            with Parser(cursor) as parser:
                if not isinstance(value := parser.load(), Object):
                    yield cursor.line, Record(value)
                    return
                for name, member in value.items():
                    types[folded(name)] = type(member)
                    may_hold_rows = isinstance(member, List) and self._wraps(types)
                    record[name] = parser.whole(member, _SHORT_LIST if may_hold_rows else MAX_RECORD)
        except Fault:
            if not self._wraps(types):
                raise
        if self._wraps(types):
            yield from self._wrapper()
        else:
            yield cursor.line, Record(record, size=cursor.taken)

    def _wraps(self, types: Mapping[str, type]) -> bool:
        return any(
            types.get(name) is List and str not in map(types.get, texts)
            for name, texts in self._lists.items()
        )

    def _wrapper(self) -> Iterator[Found]:
        line, members = self._cursor.line, {}
        self._cursor.rewind()
        self._cursor.take(_ONE)
        while self._to_next():
            with Parser(self._cursor, inside="{") as parser:
                for name, value in parser.load().items():
                    if isinstance(value, List):
                        break
                    members[folded(name)] = parser.whole(value)
                    self._to_next()
                else:
                    break
            if not (yield from self._list(folded(name))):
                return
        else:
            yield self._cursor.line, Fault(_CUT_SHORT)
        yield line, Wrapper(members)

    def _list(self, name: str) -> Generator[Found, None, bool]:
        """From just after its bracket. Returns whether it was closed."""
        cursor = self._cursor
        while self._to_next():
            try:
                with Parser(cursor, inside="[") as parser:
                    for entry in parser.load():
                        yield cursor.line, Record(parser.whole(entry), name, cursor.taken)
                        self._to_next()
                return True
            except Fault as fault:
                if cursor.is_at_end:
                    break
                yield cursor.line, fault
                cursor.rewind()
                if cursor.indent is None:
                    self._skip_brackets()
                elif cursor.take(_ONE) in "[{}":
                    self._skip_lines(cursor.indent, in_list=True)
                else:
                    cursor.skip(_LINE_END)
        yield cursor.line, Fault(_CUT_SHORT)
        return False

    def _to_next(self) -> bool:
        """Passes blanks, commas and lines of comment. Returns whether anything is left."""
        self._cursor.skip(_BETWEEN)
        self._cursor.mark()
        return not self._cursor.is_at_end

    def _skip_lines(self, indent: int, in_list: bool) -> None:
        """Skips a broken record that began a line, up to the next line that begins one or ends the list."""
        closing = rf"|[ \t]{{0,{max(indent - 1, 0)}}}\]" if in_list else ""
        self._cursor.rewind()
        self._cursor.skip(re.compile(rf"\n(?=[ \t]{{0,{indent}}}[\ufeff\x1e]?\{{{closing})"))

    def _skip_brackets(self) -> None:
        """Skips a broken record in the middle of a line."""
        depth, quoted = 0, False
        while sign := self._cursor.skip(_SIGN):
            quoted ^= sign == '"'
            if not quoted:
                if sign in ",]" and depth == 0:
                    return self._cursor.rewind()
                depth = max(depth + (sign in "[{") - (sign in "]}"), 0)
        return None
