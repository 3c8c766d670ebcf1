"""Rewrites the text in any JSON value, keys included."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from pydantic import JsonValue

from .secrets.names import MAX_NAME, context_of


class Place(NamedTuple):
    """Where a text stands. All is empty for a key."""

    key: str = ""
    path: str = ""
    """The last keys that lead to it."""
    governing: str = ""
    """The name that says whether it is a secret."""

    def inside(self, key: str) -> "Place":
        return Place(key, f"{self.path} {key[-MAX_NAME:]}"[-MAX_NAME:], context_of(key, self.governing))


Rewrite = Callable[[str, Place], str]


def rewrite_value(value: JsonValue, place: Place, rewrite: Rewrite) -> JsonValue:
    """A number that is rewritten becomes a string. Keys that end up alike are numbered: `[REDACTED:jwt] (2)`."""
    if isinstance(value, dict):
        return _object(value, place, rewrite)
    if isinstance(value, list):
        return [rewrite_value(item, place, rewrite) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = str(value)
    rewritten = rewrite(text, place)
    return value if rewritten == text else rewritten


def _object(members: dict[str, JsonValue], place: Place, rewrite: Rewrite) -> dict[str, JsonValue]:
    result: dict[str, JsonValue] = {}
    uses: Counter[str] = Counter()
    label = members.get("name", members.get("key"))
    for key, value in members.items():
        clean = unique = rewrite(key, Place())
        while clean != key and (unique in result or unique in members):
            uses[clean] += 1
            unique = f"{clean} ({uses[clean] + 1})"
        # Lists of variables and headers come as {"name": "DB_PASSWORD", "value": ...}.
        name = label if key == "value" and isinstance(label, str) else key
        result[unique] = rewrite_value(value, place.inside(name), rewrite)
    return result
