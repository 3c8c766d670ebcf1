"""A memory's id: its space's id, then a keyed hash of what it says. So an id leads to its subject."""

import re
import unicodedata

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.limits import Limits

MEMORY_ID = re.compile(r"m_([0-9a-f]{16})([0-9a-f]{20})")
ROOM_PREFIX = "room:"
_INNER_BLANKS = re.compile(r"(?<=\S)[^\S\n]+")


def space_id(hasher: Hasher, tenant: str, owner: str | None, name: str) -> str:
    return hasher("space", tenant, owner or "", name, length=16)


def annex_id(hasher: Hasher, tenant: str, purpose: str, room: str = "", recipient: str = "") -> str:
    """Of a room's annex, by the room's id; of a principal's; or of the tenant's."""
    return hasher("annex", tenant, purpose, room, recipient, length=16)


def room_name(name: str, limits: Limits) -> str:
    """The space of a room, which may be given with its prefix or without."""
    space = ROOM_PREFIX + name.removeprefix(ROOM_PREFIX)
    if space == ROOM_PREFIX:
        raise FleetmemError("invalid", "A room's name must not be empty.")
    if len(space) > limits.max_name_characters:
        raise FleetmemError("too_large", limits.exceeded("max_name_characters", f"`{ROOM_PREFIX}<name>`"))
    return space


def space_of(memory: str) -> str:
    return memory[2:18]


def memory_id(hasher: Hasher, space: str, kind: str, about: str | None, text: str, turn: str = "") -> str:
    """`turn` tells apart two turns of a conversation that say the same."""
    return f"m_{space}{hasher('memory', space, kind, about or '', normalised(text), turn, length=20)}"


def normalised(text: str) -> str:
    """Without differences that change no meaning. Case and indentation can, so they stay."""
    spaced = _INNER_BLANKS.sub(" ", unicodedata.normalize("NFC", text).strip())
    return "\n".join(line.rstrip() for line in spaced.split("\n"))


def text_id(hasher: Hasher, tenant: str, text: str) -> str:
    """What a rejection is keyed on: the text, whatever its case, spacing, invisible characters or full stop."""
    folded = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    if not folded.isascii():
        folded = "".join(each for each in folded if unicodedata.category(each) != "Cf")
    return hasher("text", tenant, folded.rstrip(".!。"))
