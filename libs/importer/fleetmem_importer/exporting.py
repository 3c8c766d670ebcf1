"""A space's memories, oldest first. Nothing is written until all of them are known to be there."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, BinaryIO

from fleetmem import Client
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.printing import literal
from fleetmem_importer import own
from fleetmem_importer.plan import temporary_database
from fleetmem_importer.report import Progress

Json = dict[str, Any]

_PAGE = 100
_RETURNED = """
    SELECT old.memory, old.id IN (
        SELECT was.id FROM memories AS new JOIN memories AS was ON was.id = new.supersedes
        WHERE was.superseded_by IS NOT new.id
    ) FROM memories AS old ORDER BY old.rowid DESC
"""
_VERDICTS = """
    SELECT older, newer, verdict FROM verdicts
        JOIN memories AS old ON old.id = older JOIN memories AS new ON new.id = newer
    WHERE (older = :id AND old.rowid < new.rowid) OR (newer = :id AND new.rowid < old.rowid)
    ORDER BY old.rowid DESC, new.rowid DESC
"""
"""A verdict goes with the memory that was stored last, which made only a few pairs. The first release's importer
keeps a field that it does not know as metadata, so no line may have many.
"""
_SCHEMA = """
    CREATE TABLE memories (id TEXT UNIQUE, supersedes, superseded_by, memory);
    CREATE TABLE verdicts (older TEXT, newer TEXT, verdict, PRIMARY KEY (older, newer));
    CREATE INDEX by_newer ON verdicts (newer);
"""


def export(client: Client, space: str | None, markdown: bool, wait: float, out: BinaryIO) -> None:
    if space is None:
        space = client.whoami().default_space
    progress = Progress()
    statuses: Counter[str] = Counter()
    withheld: Counter[str] = Counter()
    with temporary_database() as database:
        database.executescript(_SCHEMA)
        for page in _pages(client, space, wait):
            by_id = {memory["id"]: memory for memory in page["memories"]}
            for link in page["links"]:
                by_id[link.pop("source")].setdefault("links", []).append(link)
            page["memories"] = [each for each in page["memories"] if not each.get("document")]
            database.executemany(
                "INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?)",
                [
                    (it["id"], it["supersedes"], it["superseded_by"], json.dumps(it))
                    for it in page["memories"]
                ],
            )
            database.executemany(
                "INSERT OR IGNORE INTO verdicts VALUES (:older, :newer, :verdict)", page["verdicts"]
            )
            statuses.update(memory["status"] for memory in page["memories"])
            withheld.update(page["withheld"])
            progress.show("Read", statuses.total())
        for document in _documents(client, space):
            database.execute("INSERT INTO memories VALUES (NULL, NULL, NULL, ?)", (json.dumps(document),))
            statuses["documents"] += 1
            if document["left_out"]:
                progress.say(f"Warning: {literal(document['name'])}: {own.incomplete(document['left_out'])}")
        progress.clear()
        if markdown:
            out.write(own.markdown_title(space).encode())
        for stored, has_returned in database.execute(_RETURNED):
            memory = json.loads(stored)
            if has_returned:
                memory["earlier"] = _earlier(client, memory["id"])
            if verdicts := database.execute(_VERDICTS, {"id": memory.get("id")}).fetchall():
                memory["verdicts"] = [dict(zip(own.VERDICT, each, strict=True)) for each in verdicts]
            out.write((own.as_markdown(memory) if markdown else own.as_line(memory)).encode())
        out.flush()
    progress.say(f"Exported from {literal(space)}: {_counted(statuses) or 'no memories'}.")
    left_out = f"withheld memories ({_counted(withheld)}), and " if withheld else ""
    progress.say(f"Left out: {left_out}any that were forgotten, rejected or erased.")


def _pages(client: Client, space: str, wait: float) -> Iterator[Json]:
    cursor, deadline = None, time.monotonic() + wait
    backoff = pauses(0.25, 0.5)
    while True:
        page = client.call(
            "list_memories", space=space, include_past=True, links=True, limit=_PAGE, cursor=cursor
        )
        if not page["degraded"]:
            yield page
            if (cursor := page["next_cursor"]) is None:
                return
            deadline = time.monotonic() + wait
        elif time.monotonic() < deadline:
            time.sleep(next(backoff))
        else:
            stages = " ".join(f"{each['stage']}: {each['reason']}" for each in page["degraded"])
            raise FleetmemError(
                "unavailable",
                f"Nothing was exported, as memories could be missing. {stages} Try again, or give a longer --wait.",
            )


def _documents(client: Client, space: str) -> Iterator[Json]:
    """The present version of each."""
    for listing in _each_page(client, "list_documents", space=space):
        for summary in listing["documents"]:
            yield {
                "kind": own.DOCUMENT,
                **{name: summary[name] for name in ("name", "format", "tags", "metadata", "author")},
                **text_of(client, id=summary["id"], space=space),
                "occurred_at": summary["updated_at"],
                "status": "active",
            }


def text_of(client: Client, **document: str | None) -> Json:
    """All that is served of a document, and how many passages are not."""
    pages = list(_each_page(client, "get_document", **document, limit=500))
    return {
        "about": pages[0]["about"],
        "content": "\n\n".join(page["content"] for page in pages if page["content"]),
        "left_out": sum(page["left_out"] for page in pages),
    }


def _each_page(client: Client, operation: str, **arguments: Any) -> Iterator[Json]:
    cursor = None
    while True:
        page = client.call(operation, **arguments, cursor=cursor)
        if (page["governance"] or {}).get("status") == "failed_closed":
            raise FleetmemError("unavailable", "Nothing was exported, as a policy hook failed. Try again.")
        yield page
        if (cursor := page["next_cursor"]) is None:
            return


def _earlier(client: Client, identity: str) -> list[Json]:
    """The intervals in which a text was true before it was superseded and came back."""
    history = client.call("get_memory", id=identity, history=True)["history"]
    return [
        {name: last[name] for name in ("valid_from", "valid_until", "superseded_by")}
        for last, following in pairwise(history)
        if following["event"] == "recorded" and last["superseded_by"]
    ]


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
