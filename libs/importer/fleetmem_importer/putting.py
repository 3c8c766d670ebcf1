"""Sends a plan's documents to the gateway."""

import io
from datetime import UTC, datetime
from functools import cache
from typing import Any

from fleetmem import Client
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations.documents import PutDocument
from fleetmem_contracts.operations.importing import IMPORT_MEMORIES
from fleetmem_importer import notes, own
from fleetmem_importer.dates import Dates
from fleetmem_importer.exporting import text_of
from fleetmem_importer.plan import Place, Plan
from fleetmem_importer.report import Report
from fleetmem_importer.rows import Row
from fleetmem_importer.text import Text

Json = dict[str, Any]

OUTCOMES = ("documents_stored", "documents_unchanged", "documents_forgotten", "added", "kept", "retired")
_AT_ONCE = 200
_READ_AS_NOTES = ("markdown", "text")
"""Without --documents."""
_OF_ONE_FILE = ("invalid", "too_large", "rejected_value", "forbidden", "conflict")


def check_documents(plan: Plan, report: Report, limits: Limits) -> None:
    for place, _, arguments in plan.documents():
        try:
            PutDocument.parse(arguments, limits)
            report.counts["valid"] += 1
        except FleetmemError as error:
            report.fault(place, error.detail)


class Putter:
    def __init__(self, client: Client, space: str | None, report: Report) -> None:
        self._client, self._space, self._report = client, space, report
        self._notes_tagged = cache(self._list_notes)

    def put_all(self, plan: Plan) -> None:
        report = self._report
        for count, (place, kind, arguments) in enumerate(plan.documents(), 1):
            try:
                if kind == own.PARTIAL and self._is_served_as(arguments):
                    # Putting it would retire the passages that wait for review.
                    report.counts["documents_unchanged"] += 1
                    continue
                result = self._client.call("put_document", **arguments, space=self._space, imported=True)
            except FleetmemError as error:
                if error.code not in _OF_ONE_FILE:
                    detail = f"{error.detail} The import is incomplete. Run it again: nothing is added twice."
                    raise FleetmemError(error.code, detail, error.retry_after) from None
                report.fault(place, error.detail)
                continue
            report.counts[f"documents_{result['status']}"] += 1
            report.counts.update({name: result[name] for name in ("added", "kept", "retired", "quarantined")})
            report.redactions.update(result["redactions"])
            if kind in _READ_AS_NOTES and result["added"] + result["kept"] > result["quarantined"]:
                self._supersede_notes(place, arguments)
            report.progress.show("Put", count)

    def _is_served_as(self, document: Json) -> bool:
        try:
            served = text_of(self._client, name=document["name"], about=document["about"], space=self._space)
        except FleetmemError as error:
            if error.code not in ("not_found", "invalid"):
                raise
            return False
        return all(served[name] == document[name] for name in ("content", "about"))

    def _supersede_notes(self, place: Place, document: Json) -> None:
        """Those that an earlier import made of the same file, each by the passage under its heading."""
        if not (earlier := self._notes_of(document["content"])):
            return
        text = self._client.call("get_document", name=document["name"], space=self._space, limit=500)
        under = {
            (each["heading"] or "").rpartition(" > ")[2]: each["id"] for each in reversed(text["outline"])
        }
        now = datetime.now(UTC).isoformat()
        pairs = [
            {"id": note["id"], "successor": under.get("".join(note["tags"][-1:]), text["id"]), "at": now}
            for note in earlier
        ]
        for start in range(0, len(pairs), _AT_ONCE):
            part = pairs[start : start + _AT_ONCE]
            for result in self._client.call(IMPORT_MEMORIES.name, space=self._space, supersessions=part)[
                "supersessions"
            ]:
                if "error" in result:
                    self._report.fault(place, f"A note from it stays active. {result['error']['detail']}")
                else:
                    self._report.counts[result["status"]] += result["status"] == "superseded"

    def _notes_of(self, content: str) -> list[Json]:
        """By their text. Where most notes under its top heading match, the others are lines that were edited since."""
        entries = notes.read(Text(io.BytesIO(content.encode()), "utf-8"), Dates())
        said: dict[str | None, set[str]] = {}
        for row in (entry for _, entry in entries if isinstance(entry, Row)):
            texts = (each["content"] for each in (row.memory, *row.memory.get("formerly", ())))
            said.setdefault(row.heading, set()).update(texts)
        found: dict[str, Json] = {}
        for heading, wordings in said.items():
            stored = self._notes_tagged(heading)
            same = [each for each in stored if each["content"] in wordings]
            is_this_file = heading is not None and 2 * len(same) > len(stored)
            found |= {each["id"]: each for each in (stored if is_this_file else same)}
        return list(found.values())

    def _list_notes(self, tag: str | None) -> list[Json]:
        found: list[Json] = []
        cursor = None
        while True:
            page = self._client.call(
                "list_memories", space=self._space, tags=[tag] if tag else [], limit=100, cursor=cursor
            )
            found += (
                {name: each[name] for name in ("id", "content", "tags")}
                for each in page["memories"]
                if each["origin"] == "imported" and not each["document"] and each["space"] == self._space
            )
            if (cursor := page["next_cursor"]) is None:
                return found
