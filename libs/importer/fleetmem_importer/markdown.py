"""Splits Markdown into blocks line by line, since ordinary parsers load the whole document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from fleetmem_importer.text import MAX_ROW

FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0]+|$)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})")
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*+\1){2,}+")
_ITEM = re.compile(r"( {0,3})(?:([-*+•])|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")


@dataclass
class Block:
    """A list item holds all that is nested in it. Code belongs to the item or paragraph before it."""

    line: int
    kind: Literal["heading", "item", "paragraph", "columns", "cells"]
    lines: list[str] = field(default_factory=list)
    depth: int = 0
    """A heading's level, or the indentation of an item's marker."""
    size: int = 0
    unclosed: bool = False
    """Whether a code fence or a comment in it runs to the end of the file."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    def add(self, line: str) -> "Block":
        self.size += len(line) + 1
        if self.size <= MAX_ROW:
            self.lines.append(line)
        return self


def closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])


def blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    block: Block | None = None
    fence, gap, comment = "", False, 0
    for number, raw in lines:
        line = raw.rstrip()
        if block and fence:
            block.add(line)
            fence = "" if closes(line, fence) else fence
            continue
        if comment or line.lstrip().startswith("<!--"):
            _, end, line = line.partition("-->")
            comment = 0 if end else comment or number
            if not (line := line.strip()):
                continue
        if not line:
            gap = True
            continue
        following = _following(block, number, line, gap)
        if block and following is not block:
            yield block
        block, gap = following, False
        item = _ITEM.match(line.lstrip())
        if opening := FENCE.match(line.lstrip(), item.end() if item else 0):
            fence = opening[1]
    if block:
        block.unclosed = bool(fence)
        yield block
    if comment:
        yield Block(comment, "paragraph", unclosed=True)


def _following(block: Block | None, number: int, line: str, gap: bool) -> Block | None:
    """The block that `line` belongs to: `block` itself, a new one, or none."""
    indent = len(wide := line.expandtabs(4)) - len(wide.lstrip())
    if block and block.kind == "item" and indent >= block.depth + 2:
        return _continued(block, line, gap)
    if block and block.kind == "paragraph" and not gap and len(block.lines) == 1:
        if _UNDERLINE.fullmatch(line):
            block.kind, block.depth = "heading", 1 if "=" in line else 2
            return block
        if _TABLE_RULE.fullmatch(line):
            block.kind = "columns"
            return block
    if _RULE.fullmatch(line):
        return None
    if heading := _HEADING.match(line):
        title = line[heading.end() :]
        unclosed = title.rstrip("#")
        return Block(number, "heading", depth=len(heading[1])).add(
            unclosed if unclosed[-1:] == " " else title
        )
    if item := _ITEM.match(line):
        # An item of a numbered list keeps its number.
        return Block(number, "item", depth=len(item[1])).add(line[item.end() :] if item[2] else line)
    if block and block.kind in ("columns", "cells") and not gap and "|" in line:
        return Block(number, "cells").add(line)
    if block and block.kind in ("item", "paragraph"):
        starts_table = line.startswith("|") and not any(last.startswith("|") for last in block.lines[-1:])
        if FENCE.match(line) or (indent >= 4 if gap else not starts_table):
            return _continued(block, line, gap)
    return Block(number, "paragraph").add(line)


def _continued(block: Block, line: str, gap: bool) -> Block:
    return (block.add("") if gap else block).add(line)
