"""What DEAD stores, and how an erasure finds the letters that concern it."""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pydantic import BaseModel, JsonValue

from fleetmem_contracts.errors import Problem

_TELLING_START = 12
"""So many characters of a text, at the end of a message that was cut off, count as a mention of it."""


class DeadLetter(BaseModel, frozen=True):
    """Something that a service could not handle. Subject: `dead.<tenant>.<service>.<principal>`."""

    version: int = 1
    tenant: str
    service: str
    """It answers the request `replay`, with this letter, by handling it again or raising."""
    principal: str
    time: datetime
    reason: Problem
    payload: JsonValue = None
    """Redacted already. A string is a message that could not be parsed, and only an object is replayed."""
    space: str | None = None
    """The name, as `principal` would give it, of the space that it concerns."""
    context: dict[str, str] = {}
    """Ids that its service needs for a replay. Never listed."""


@dataclass(frozen=True)
class Mentions:
    """A letter that has any one of these matches."""

    memories: Collection[str] = ()
    texts: Collection[str] = ()
    """Found inside any string, whatever its case and spacing."""
    about: str | None = None
    spaces: Collection[tuple[str | None, str]] = ()
    """Each an owner, which is None for a room, and a name."""

    def match(self, letter: DeadLetter) -> bool:
        if any(name == letter.space and owner in (None, letter.principal) for owner, name in self.spaces):
            return True
        if isinstance(letter.payload, str):
            return self._match_unparsed(letter.principal, _folded(letter.payload))
        strings = list(_strings(letter.payload))
        whole = "\0".join(_folded(text) for _, text in strings)
        return ("about", self.about) in strings or any(needle in whole for needle in self._needles)

    def _match_unparsed(self, principal: str, message: str) -> bool:
        """No field can be told from another, so a name counts wherever it stands."""
        names = [self.about, *(name for owner, name in self.spaces if owner in (None, principal))]
        return any(_folded(name) in message for name in names if name) or any(
            needle in message or _ends_in_start_of(message, needle) for needle in self._needles
        )

    @cached_property
    def _needles(self) -> list[str]:
        return [needle for text in (*self.memories, *self.texts) if (needle := _folded(text))]


def _ends_in_start_of(message: str, text: str) -> bool:
    start = message.find(text[:_TELLING_START], max(len(message) - len(text), 0))
    return start >= 0 and text.startswith(message[start:])


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _strings(value: JsonValue, name: str = "") -> Iterator[tuple[str, str]]:
    """Each with the key that it stands under."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, name)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield "", key
            yield from _strings(member, key)
