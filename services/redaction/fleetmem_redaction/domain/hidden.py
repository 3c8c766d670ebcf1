"""Characters that a model reads and a person does not see.

Joiners in emoji and in Persian, direction marks beside right-to-left text, soft hyphens and a stray
zero-width space are ordinary writing, and are left alone.
"""

import re
from collections.abc import Iterator

from .findings import Finding

_ZERO_WIDTH = "\u180e\u200b-\u200f\u2060-\u2064\ufeff\u3164\uffa0"
_TAG = "\U000e0000-\U000e007f"
_HIDDEN = re.compile(
    "(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
    f"|[{_TAG}]+"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}"
    f"|[{_ZERO_WIDTH}]{{4,}}"
    f"|(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[a-z])"
    "|\u202e+"
    "|(?P<direction>[\u202b\u2067]+)"
    "|\x1b\\[8m"
)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def find_hidden(text: str, name: str = "") -> Iterator[Finding]:
    if text.isascii() and "\x1b" not in text:
        return
    has_direction = _RIGHT_TO_LEFT.search(text) is not None
    for match in _HIDDEN.finditer(text):
        if not match["flag"] and not (match["direction"] and has_direction):
            yield Finding("hidden", *match.span())
