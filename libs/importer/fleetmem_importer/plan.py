"""The rows of an import, in a temporary database. Any row can name any other, and memory stays flat."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer import items, own
from fleetmem_importer.rows import Document, Fault, Row

_SCHEMA = """
CREATE TABLE rows (
    n INTEGER PRIMARY KEY, file INTEGER, line INTEGER, format TEXT, name TEXT, dead INTEGER,
    identity TEXT, is_turn INTEGER, starts INTEGER, has_ended INTEGER, past INTEGER, sources TEXT,
    superseded_by TEXT, successor INTEGER, step INTEGER
);
CREATE TABLE items (n INTEGER PRIMARY KEY, item TEXT);
CREATE TABLE supersedes (n INTEGER, name TEXT);
CREATE TABLE links (n INTEGER, relation TEXT, name TEXT, exported_id TEXT);
CREATE TABLE verdicts (n INTEGER, older TEXT, newer TEXT, verdict TEXT);
CREATE TABLE documents (name TEXT PRIMARY KEY, file INTEGER, line INTEGER, format TEXT, arguments TEXT);
CREATE TABLE settled (n INTEGER PRIMARY KEY);
CREATE TABLE stored (identity TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID;
"""
_RESOLVE = """
CREATE INDEX by_name ON rows (name, starts);
CREATE INDEX by_target ON supersedes (name);

-- The same words said twice are two turns, unless both have one id.
UPDATE rows SET identity = identity || '.' || turns.repeat FROM (
    SELECT n, dense_rank() OVER (PARTITION BY identity ORDER BY coalesce(name, n)) AS repeat
    FROM rows WHERE is_turn
) AS turns WHERE rows.n = turns.n;
CREATE INDEX by_identity ON rows (identity, past);

-- Overlapping files can hold a row both before and after it was deleted.
UPDATE rows SET dead = 1 WHERE format != 'table' AND name IN (SELECT name FROM rows WHERE dead);

UPDATE rows SET superseded_by = NULL WHERE superseded_by = name;
UPDATE rows SET past = 1, successor = (
    SELECT new.n FROM rows AS new WHERE new.name = rows.superseded_by ORDER BY new.starts LIMIT 1
) WHERE superseded_by IS NOT NULL;
UPDATE rows SET past = 1, successor = first.n FROM (
    SELECT supersedes.name, new.n, min(coalesce(new.starts, 0)) FROM supersedes JOIN rows AS new USING (n)
    WHERE new.name IS NOT supersedes.name GROUP BY supersedes.name
) AS first WHERE rows.name = first.name AND rows.successor IS NULL;
UPDATE rows SET past = 1, step = 1 WHERE format != 'table' AND NOT past
    AND (name, identity) IN (SELECT name, identity FROM rows WHERE past);

-- A text is one memory. Of its past rows, the latest counts; a row in which it is still true comes after.
UPDATE rows SET step = 1 WHERE n IN (SELECT n FROM (
    SELECT n, row_number() OVER (PARTITION BY identity ORDER BY step, starts DESC, n DESC) AS place
    FROM rows WHERE past AND NOT dead
) WHERE place > 1);
UPDATE rows SET step = 2 WHERE NOT past AND identity IN (SELECT identity FROM rows WHERE past AND NOT dead);
UPDATE rows SET step = NULL WHERE dead;
"""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    """On disk once it outgrows a small cache, in a file without a name."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:
        detail = (
            f"The temporary database failed ({error}). It needs room in TMPDIR, and SQLite 3.33 or later."
        )
        raise FleetmemError("unavailable", detail) from None


class Step(IntEnum):
    FIRST = 0
    REPEATED = 1
    RETURNING = 2


@dataclass(frozen=True)
class Place:
    file: int
    line: int


@dataclass(frozen=True)
class Planned:
    n: int
    place: Place
    identity: str
    item: dict[str, Any]
    sources: list[str]


class Plan:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._now = datetime.now(UTC)
        self._db.executescript(_SCHEMA)

    def add(self, place: Place, row: Row) -> None:
        """Raises `Fault` for a row that cannot be sent."""
        memory = row.memory
        item = None if row.dead else items.encoded(row)
        ends = filter(None, (memory.get("valid_until"), memory.get("expires_at")))
        has_ended = any(end <= self._now for end in ends)
        columns = (
            *(place.file, place.line, row.format, _name(place, row, row.id), row.dead),
            *(None if row.dead else items.identity(memory), memory.get("kind") == "message"),
            *(_microseconds(memory.get("valid_from") or memory.get("occurred_at")), has_ended),
            row.ended or has_ended,
            json.dumps(row.sources) if row.sources else None,
            _name(place, row, row.superseded_by),
        )
        marks = ", ".join("?" * len(columns))
        n = self._db.execute(f"INSERT INTO rows VALUES (NULL, {marks}, NULL, 0)", columns).lastrowid
        self._db.execute("INSERT INTO items VALUES (?, ?)", (n, item))
        targets = [(n, _name(place, row, target)) for target in row.supersedes]
        self._db.executemany("INSERT INTO supersedes VALUES (?, ?)", targets)
        for relation, target in row.links:
            link = (n, relation, _name(place, row, target), target if row.format == own.FORMAT else None)
            self._db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", link)
        for older, newer, verdict in row.verdicts:
            pair = (n, _name(place, row, older), _name(place, row, newer), verdict)
            self._db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?)", pair)

    def add_document(self, place: Place, document: Document) -> None:
        arguments = document.arguments
        name, encoded = items.digest(arguments["name"], arguments.get("about")), items.as_json(arguments)
        found = self._db.execute("SELECT arguments FROM documents WHERE name = ?", (name,)).fetchone()
        if found and found[0] != encoded:
            raise Fault("Another document of this import has the same name. Give the folder that holds both.")
        columns = (name, place.file, place.line, document.format, encoded)
        self._db.execute("INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?, ?)", columns)

    def documents(self) -> Iterator[tuple[Place, str, dict[str, Any]]]:
        """Each with its file's format."""
        query = "SELECT file, line, format, arguments FROM documents ORDER BY rowid"
        for file, line, kind, arguments in self._db.execute(query):
            yield Place(file, line), kind, json.loads(arguments)

    def drop(self, file: int) -> None:
        self._db.execute("DELETE FROM documents WHERE file = ?", (file,))
        for table in ("items", "supersedes", "links", "verdicts", "rows"):
            self._db.execute(f"DELETE FROM {table} WHERE n IN (SELECT n FROM rows WHERE file = ?)", (file,))

    def resolve(self) -> None:
        """After the last `add`."""
        self._db.executescript(_RESOLVE)

    def formats(self) -> dict[str, int]:
        both = "SELECT format FROM rows UNION ALL SELECT format FROM documents"
        return dict(self._db.execute(f"SELECT format, count(*) FROM ({both}) GROUP BY format"))

    def to_send(self) -> int:
        return self._count("rows WHERE NOT dead")

    def deleted(self) -> int:
        return self._count("rows WHERE dead")

    def without_successor(self) -> int:
        return self._count("rows WHERE superseded_by IS NOT NULL AND successor IS NULL AND NOT dead")

    def without_predecessor(self) -> int:
        return self._count("supersedes WHERE NOT EXISTS (SELECT 1 FROM rows WHERE name = supersedes.name)")

    def waiting(self, step: Step) -> Iterator[Planned]:
        """The rows of a step that are not settled, in the files' order."""
        query = """
            SELECT old.n, old.file, old.line, old.identity, item, old.sources, old.past, old.starts, old.has_ended,
                new.starts
            FROM rows AS old JOIN items USING (n) LEFT JOIN rows AS new ON new.n = old.successor
            WHERE old.step = ? AND old.n NOT IN settled ORDER BY old.n
        """
        for n, file, line, identity, encoded, sources, past, starts, has_ended, since in self._db.execute(
            query, (step,)
        ):
            item = json.loads(encoded) | {"idempotency_key": identity}
            if past and not has_ended and not {"former_id", "valid_until"} <= item.keys():
                # It goes in already ended, so that it is never true, not even if the import is cut short.
                item["valid_until"] = self._time(since)
            if past and "valid_from" in item and "valid_until" in item:
                until = datetime.fromisoformat(item["valid_until"])
                if since is not None and until <= _EPOCH + starts * _MICROSECOND:
                    # An interval may not be empty. Superseding it removes the added microsecond.
                    item["valid_until"] = self._time(starts + 1)
            if step is Step.RETURNING:
                item |= {"returning": True, "idempotency_key": f"{identity} returning {starts}"}
            yield Planned(n, Place(file, line), identity, item, json.loads(sources or "[]"))

    def settle(self, row: Planned, stored_as: str | None) -> None:
        self._db.execute("INSERT INTO settled VALUES (?)", (row.n,))
        if stored_as:
            self._db.execute("INSERT OR IGNORE INTO stored VALUES (?, ?)", (row.identity, stored_as))

    def source(self, exported_id: str) -> tuple[bool, str | None]:
        """Whether a row with that id is still to be sent, and the id under which it is stored."""
        query = """
            SELECT step IS NOT NULL AND n NOT IN settled, id FROM rows LEFT JOIN stored USING (identity)
            WHERE name = ?
        """
        found = self._db.execute(query, (items.digest(own.FORMAT, exported_id),)).fetchone()
        waits, stored_as = found or (False, None)
        return bool(waits) and not stored_as, stored_as

    def supersessions(self, *, of_returning: bool) -> Iterator[tuple[Place, dict[str, Any]]]:
        """Between rows that are stored. A text must be superseded before it can become true again."""
        query = """
            SELECT old.file, old.line, was.id, becomes.id, item, new.starts
            FROM rows AS old JOIN items USING (n) JOIN rows AS new ON new.n = old.successor
                JOIN stored AS was ON was.identity = old.identity
                JOIN stored AS becomes ON becomes.identity = new.identity
            WHERE old.step = 0 AND NOT new.dead AND ? = EXISTS (
                SELECT 1 FROM rows WHERE identity = old.identity AND past = 0 AND step = 2
            ) ORDER BY old.n
        """
        for file, line, old, new, item, since in self._db.execute(query, (of_returning,)):
            at = json.loads(item).get("valid_until") or self._time(since)
            yield Place(file, line), {"id": old, "successor": new, "at": at}

    def links(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """From rows that are stored. An export's target that is not in the files may be stored already."""
        query = """
            SELECT file, line, stored.id, relation, coalesce(
                (SELECT id FROM rows JOIN stored USING (identity) WHERE name = links.name), exported_id
            ) FROM links JOIN rows USING (n) JOIN stored USING (identity) WHERE NOT dead ORDER BY links.rowid
        """
        for file, line, source, relation, target in self._db.execute(query):
            yield Place(file, line), {"id": source, "relation": relation, "target": target}

    def verdicts(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """Of rows that are stored. The other memory's id is None if it is not."""
        query = """
            SELECT file, line, verdict,
                (SELECT id FROM rows JOIN stored USING (identity) WHERE name = verdicts.older),
                (SELECT id FROM rows JOIN stored USING (identity) WHERE name = verdicts.newer)
            FROM verdicts JOIN rows USING (n) JOIN stored USING (identity) WHERE NOT dead ORDER BY verdicts.rowid
        """
        for file, line, verdict, older, newer in self._db.execute(query):
            yield Place(file, line), {"older": older, "newer": newer, "verdict": verdict}

    def _time(self, microseconds: int | None) -> str:
        return (self._now if microseconds is None else _EPOCH + microseconds * _MICROSECOND).isoformat()

    def _count(self, what: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {what}").fetchone()[0])


def _microseconds(time: datetime | None) -> int | None:
    return None if time is None else (time - _EPOCH) // _MICROSECOND


def _name(place: Place, row: Row, given: str | None) -> str | None:
    """A product's ids are shared by all files. A table's ids apply only within its file."""
    return given and items.digest(f"{place.file}" if row.format == "table" else row.format, given)
