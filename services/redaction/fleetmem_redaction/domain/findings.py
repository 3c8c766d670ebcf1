"""What a detector reports, and how a report becomes redacted text."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Finding(NamedTuple):
    """`text[start:end]` is of this kind. A finding never holds the text itself."""

    kind: str
    start: int
    end: int


MARKER = re.compile(r"\[REDACTED:[a-z_]{1,32}\]")


def marker(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Sorts, and joins overlaps under the kind of the one that starts first (or was given first)."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda each: each.start):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
        elif finding.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=finding.end)
    return merged


def replace(text: str, findings: Iterable[Finding]) -> str:
    pieces: list[str] = []
    position = 0
    for kind, start, end in merge(findings):
        pieces += text[position:start], marker(kind)
        position = end
    return "".join([*pieces, text[position:]])
