"""Edits JSON with comments, as editors' settings are written, leaving the rest of the text as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str
    start: int
    end: int
    """The span of its value."""


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError unless it is an object. Text with nothing but comments is an empty one."""
    plain = _plain(text)
    document = json.loads(plain) if plain.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def put(text: str, path: Sequence[str], value: object) -> str:
    """Sets one member, making the objects above it that are missing."""
    parse(text)
    if not _plain(text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    plain = _plain(text)
    indent = found[1] if (found := re.search(r'^([ \t]+)"', plain, re.MULTILINE)) else "  "
    start, end = plain.index("{"), plain.rindex("}") + 1
    for depth, name in enumerate(path):
        if plain[start] != "{":
            raise ValueError(f"its `{path[depth - 1]}` is not an object")
        members = list(_members(plain, start))
        if not (member := {each.name: each for each in members}.get(name)):
            for outer in reversed(path[depth + 1 :]):
                value = {outer: value}
            # First in its object, so that the only comma needed is its own.
            added = f"\n{indent * (depth + 1)}{json.dumps(name)}: {_written(value, indent, depth + 1)}"
            closing = "," * bool(members) + (
                "" if text[start + 1] == "\n" else f"\n{indent * (depth + bool(members))}"
            )
            return text[: start + 1] + added + closing + text[start + 1 :]
        _, start, end = member
    if json.loads(plain[start:end]) == value:
        return text
    return text[:start] + _written(value, indent, len(path)) + text[end:]


def _plain(text: str) -> str:
    """Strict JSON in which everything keeps its position."""
    return _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))


def _blank(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith('"') else re.sub(".", " ", match[0])


def _members(plain: str, start: int) -> Iterator[_Member]:
    position = start + 1
    while plain[position := _after_gap(plain, position)] != "}":
        name, position = _DECODER.raw_decode(plain, position)
        start = _after_gap(plain, position)
        _, position = _DECODER.raw_decode(plain, start)
        yield _Member(name, start, position)


def _after_gap(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position


def _written(value: object, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)
