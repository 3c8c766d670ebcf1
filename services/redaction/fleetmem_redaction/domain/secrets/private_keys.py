"""Private key blocks: whole or cut off, with real, escaped or lost line breaks."""

import re
from collections.abc import Iterator

from ..findings import Finding

_LABEL = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# Between lines: white space, escapes, and what source code, comments and quoted mail put there.
_GAP = r"""(?:\s|\\++[nrt]?|["',>#]|\+(?=\s)){0,200}+"""
_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): (?:[^\r\n\\]{0,80}(?=[\r\n\\])|\S{1,80})"
_DATA = r"(?:[A-Za-z0-9+/=]|\\/)"
_BLOCK = re.compile(
    rf"BEGIN {_LABEL}(?:{_GAP}{_FIELD}){{0,4}}+{_GAP}{_DATA}{{16,}}+"
    rf"(?:(?:{_GAP}(?:{_DATA}++|\.\.\.|…))*+{_GAP}-{{4,5}} ?END {_LABEL}"
    # With no last line the key ends where its data does; a short word is the text that follows.
    rf"|(?:{_GAP}{_DATA}{{20,}}+)*+(?:(?:\r?\n|\\+n){_DATA}++(?![ ,.:]))?)"
)
_LAST_LINE = re.compile(rf"END {_LABEL}")
# Matched against reversed text, to find a key that has lost its first line.
_DATA_BACKWARDS = re.compile(r" ?-{4,5}(?:\s|[nr]\\+)*+[\w+/=]++(?:(?:\s|[nr]\\+)++[\w+/=]{40,}(?!\\))+")
_PUTTY = re.compile(rf"Private-Lines: \d{{1,3}}((?:{_GAP}(?!Private-){_DATA}++)++)")


def find_private_keys(text: str) -> Iterator[Finding]:
    for match in _PUTTY.finditer(text):
        yield Finding("private_key", *match.span(1))
    if "PRIVATE KEY" not in text:
        return
    for match in _BLOCK.finditer(text):
        lead = text[max(match.start() - 5, 0) : match.start()]
        yield Finding(
            "private_key", match.start() - len(lead) + len(lead.rstrip(" ").rstrip("-")), match.end()
        )
    position = 0
    for match in _LAST_LINE.finditer(text):
        if data := _DATA_BACKWARDS.match(text[position : match.start()][::-1]):
            yield Finding("private_key", match.start() - data.end(), match.end())
        position = match.end()
