"""Reads the project's own model-labelled set of stand-alone notes and queries."""

from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("sets") / "notes.txt"


@dataclass(frozen=True, slots=True)
class Query:
    kind: str
    text: str
    answer: int | None
    """The position of the note that answers it."""


def load() -> tuple[list[str], list[Query]]:
    notes: list[str] = []
    queries = []
    for line in FILE.read_text().splitlines():
        if line.startswith((" ", "none:", "absent:")):
            kind, text = line.strip().split(": ", 1)
            queries.append(Query(kind, text, len(notes) - 1 if line.startswith(" ") else None))
        elif line and not line.startswith("#"):
            notes.append(line)
    return notes, queries
