"""A memory's id: its space's id, then a keyed hash of what it says. So an id leads to its subject."""

import re
import unicodedata

from fleetmem_contracts.hashing import Hasher

MEMORY_ID = re.compile(r"m_([0-9a-f]{16})([0-9a-f]{20})")
_INNER_BLANKS = re.compile(r"(?<=\S)[^\S\n]+")


def space_id(hasher: Hasher, tenant: str, owner: str | None, name: str) -> str:
    return hasher("space", tenant, owner or "", name, length=16)


def memory_id(hasher: Hasher, space: str, kind: str, about: str | None, text: str, turn: str = "") -> str:
    """`turn` tells apart two turns of a conversation that say the same."""
    return f"m_{space}{hasher('memory', space, kind, about or '', normalised(text), turn, length=20)}"


def normalised(text: str) -> str:
    """Without differences that change no meaning. Case and indentation can, so they stay."""
    spaced = _INNER_BLANKS.sub(" ", unicodedata.normalize("NFC", text).strip())
    return "\n".join(line.rstrip() for line in spaced.split("\n"))
