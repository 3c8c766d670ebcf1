"""Users' text, printed so that it cannot pass for structure."""

import json
import re
import unicodedata

_NOT_PLAIN_ASCII = re.compile(r"[^\x20-\x7e]")
_JOINERS = "\u200c\u200d"
# Letters, marks and symbols by category, that all the same draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def literal(value: object) -> str:
    """One line of JSON that parses back to `value`, with every invisible character escaped."""
    return escaped(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def escaped(line: str) -> str:
    """The same for a line that is JSON already."""
    if line.isprintable() and (line.isascii() or not _BLANK.search(line)):
        return line
    return _NOT_PLAIN_ASCII.sub(_json_escaped, line)


def _json_escaped(match: re.Match[str]) -> str:
    character = match[0]
    if unicodedata.category(character)[0] in "CZ" or _BLANK.match(character):
        units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2)
        return "".join(f"\\u{unit}" for unit in units.split())
    return character


def visible(text: str) -> str:
    """One line, with control and direction characters escaped."""
    return _NOT_PLAIN_ASCII.sub(_control_escaped, text)


def _control_escaped(match: re.Match[str]) -> str:
    character = match[0]
    hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS
    return literal(character)[1:-1] if hidden else character
