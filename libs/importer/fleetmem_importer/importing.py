"""Sends a plan to the gateway."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from fleetmem import Client
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations.importing import IMPORT_MEMORIES, ImportedMemory
from fleetmem_importer.folders import sources
from fleetmem_importer.loading import Options, read_into
from fleetmem_importer.plan import Place, Plan, Planned, Step, temporary_database
from fleetmem_importer.putting import OUTCOMES, Putter, check_documents
from fleetmem_importer.report import Report
from fleetmem_runtime.settings import load

Json = dict[str, Any]

_OUTCOMES = ("stored", "duplicate", "forgotten", "superseded", "linked", "judged", "quarantined")
_UNSETTLED = {
    "missing": "Verdicts that were not kept, as one of the two memories is missing: {:,}.",
    "proposed": "Verdicts that are only proposed, as you may not decide them: {:,}.",
    "quarantined": "Verdicts on quarantined rows, not yet kept: {:,}. Run it again after review.",
}
_BATCH_ITEMS, _BATCH_BYTES = 200, 2**19
_MAX_PASSES = 20
"""For rows that come before their sources."""


def import_files(client: Client | None, names: Sequence[str], space: str | None, options: Options) -> Json:
    """Without a client, it is a dry run."""
    passed_over = Counter[str]()
    files = list(sources(names, passed_over))
    if options.name and len(files) > 1:
        raise FleetmemError("invalid", "--name goes with one file only.")
    report = Report([each.path for each in files])
    if passed_over:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in passed_over.most_common(10))
        report.warn(f"Files that were passed over: {kinds}.")
    if client:
        # A wrong key or space is found before any file is read.
        space = client.call(IMPORT_MEMORIES.name, space=space)["space"]
    try:
        with temporary_database() as database:
            plan = Plan(database)
            for file, source in enumerate(files):
                read_into(plan, report, file, source, options)
            plan.resolve()
            _warn(plan, report)
            formats, deleted = plan.formats(), plan.deleted()
            if client:
                _Sender(partial(client.call, IMPORT_MEMORIES.name, space=space), plan, report).send()
                Putter(client, space, report).put_all(plan)
            else:
                _check(plan, report)
    finally:
        report.progress.clear()
    return {
        "dry_run": client is None,
        "space": space,
        "read": formats,
        **{name: report.counts[name] for name in (_OUTCOMES if client else ("valid",))},
        **{name: report.counts[name] for name in (OUTCOMES if client else ())},
        "deleted": deleted,
        "failed": report.counts["failed"],
        "redactions": dict(report.redactions),
        **report.details(),
    }


def _warn(plan: Plan, report: Report) -> None:
    if not plan.formats() and not report.counts["failed"]:
        report.warn("There is no row to import.")
    if count := plan.without_successor():
        report.warn(f"Rows superseded by one that is missing, which go in as expired: {count:,}.")
    if count := plan.without_predecessor():
        report.warn(f"Rows that supersede one that is missing: {count:,}. Import all the pages together.")


def _check(plan: Plan, report: Report) -> None:
    limits = load(Limits)
    check_documents(plan, report, limits)
    for step in Step:
        for row in plan.waiting(step):
            try:
                ImportedMemory.parse(row.item, limits)
                report.counts["valid"] += 1
            except FleetmemError as error:
                report.fault(row.place, _refusal(row, error.detail))


def _refusal(row: Planned, detail: str) -> str:
    """A chat product's export is one line, so that alone does not say which turn is meant."""
    time = row.item.get("occurred_at") if row.item.get("kind") == "message" else None
    return f"The turn of {time}: {detail}" if time else detail


class _Batch:
    """Collects entries, and sends them when they are many or large."""

    def __init__(self, send: Callable[[list[Json]], list[Json]]) -> None:
        self._send = send
        self._entries: list[tuple[Json, Callable[[Json], None]]] = []
        self._bytes = 0

    def add(self, entry: Json, done: Callable[[Json], None]) -> None:
        size = len(json.dumps(entry, ensure_ascii=False).encode())
        if len(self._entries) == _BATCH_ITEMS or self._bytes + size > _BATCH_BYTES:
            self.flush()
        self._entries.append((entry, done))
        self._bytes += size

    def flush(self) -> None:
        entries, self._entries, self._bytes = self._entries, [], 0
        for (_, done), result in zip(entries, self._results([entry for entry, _ in entries]), strict=True):
            done(result)

    def _results(self, entries: list[Json]) -> Iterable[Json]:
        """Splits a refused batch in two, to fit a gateway's lower limits or isolate the entry at fault."""
        try:
            return self._send(entries) if entries else []
        except FleetmemError as error:
            if error.code not in ("too_large", "invalid"):
                detail = f"{error.detail} The import is incomplete. Run it again: nothing is added twice."
                raise FleetmemError(error.code, detail, error.retry_after) from None
            if len(entries) == 1:
                return [{"error": error.problem.model_dump()}]
        half = len(entries) // 2
        return [*self._results(entries[:half]), *self._results(entries[half:])]


class _Sender:
    def __init__(self, call: Callable[..., Json], plan: Plan, report: Report) -> None:
        self._plan, self._report = plan, report
        self._rows = _Batch(lambda items: call(items=items)["results"])
        self._supersessions = _Batch(lambda pairs: call(supersessions=pairs)["supersessions"])
        self._links = _Batch(lambda links: call(links=links)["links"])
        self._verdicts = _Batch(lambda verdicts: call(verdicts=verdicts)["verdicts"])
        self._sent, self._total = 0, plan.to_send()

    def send(self) -> None:
        self._store(Step.FIRST)
        self._store(Step.REPEATED)
        self._supersede(of_returning=True)
        self._store(Step.RETURNING)
        self._supersede(of_returning=False)
        self._link()
        self._judge()
        if count := self._report.counts["dangling"]:
            self._report.warn(f"Links that were not made, as their target is missing: {count:,}.")
        if count := self._report.counts["waiting"]:
            self._report.warn(
                f"Quarantined rows not yet marked as superseded: {count:,}. Run it again after review."
            )

    def _store(self, step: Step) -> None:
        for passes_left in reversed(range(_MAX_PASSES)):
            deferred = False
            for row in self._plan.waiting(step):
                if passes_left and self._waits(row):
                    self._rows.flush()
                if passes_left and self._waits(row):
                    deferred = True
                else:
                    self._rows.add(self._with_sources(row), partial(self._stored, row))
            self._rows.flush()
            if not deferred:
                return

    def _waits(self, row: Planned) -> bool:
        return any(self._plan.source(source)[0] for source in row.sources)

    def _with_sources(self, row: Planned) -> Json:
        """A source that is not in the files may already be stored, so its id is sent, and kept in provenance."""
        if not row.sources:
            return row.item
        found = {source: self._plan.source(source)[1] for source in row.sources}
        outside = [source for source, stored_as in found.items() if not stored_as]
        provenance = row.item.get("provenance", {}) | ({"sources": outside} if outside else {})
        return row.item | {"sources": [new or old for old, new in found.items()], "provenance": provenance}

    def _stored(self, row: Planned, result: Json) -> None:
        self._plan.settle(row, result.get("id"))
        if "error" in result:
            self._report.fault(row.place, _refusal(row, result["error"]["detail"]))
        else:
            self._report.counts[result["status"]] += 1
            self._report.counts["superseded"] += result.get("replaced", 0)
            self._report.counts["quarantined"] += result["trust"] == "quarantined"
            self._report.redactions.update(result["redactions"])
        self._sent += 1
        self._report.progress.show("Sent", self._sent, self._total)

    def _supersede(self, *, of_returning: bool) -> None:
        for count, (place, pair) in enumerate(self._plan.supersessions(of_returning=of_returning), 1):
            self._supersessions.add(pair, partial(self._superseded, place))
            self._report.progress.show("Superseded", count)
        self._supersessions.flush()

    def _superseded(self, place: Place, result: Json) -> None:
        if "error" in result:
            self._report.fault(place, f"Not marked as superseded. {result['error']['detail']}")
        else:
            self._report.counts["waiting" if result["status"] == "quarantined" else result["status"]] += 1

    def _link(self) -> None:
        for count, (place, link) in enumerate(self._plan.links(), 1):
            if link["target"]:
                self._links.add(link, partial(self._linked, place))
            else:
                self._report.counts["dangling"] += 1
            self._report.progress.show("Linked", count)
        self._links.flush()

    def _linked(self, place: Place, result: Json) -> None:
        if "error" not in result:
            self._report.counts[result["status"]] += 1
        elif result["error"]["code"] == "not_found":
            self._report.counts["dangling"] += 1
        else:
            self._report.fault(place, f"A link was not made. {result['error']['detail']}")

    def _judge(self) -> None:
        unsettled = Counter[str]()

        def judged(place: Place, result: Json) -> None:
            if "error" in result:
                self._report.fault(place, f"A verdict was not kept. {result['error']['detail']}")
            else:
                (unsettled if result["status"] in _UNSETTLED else self._report.counts)[result["status"]] += 1

        for count, (place, pair) in enumerate(self._plan.verdicts(), 1):
            if pair["older"] and pair["newer"]:
                self._verdicts.add(pair, partial(judged, place))
            else:
                unsettled["missing"] += 1
            self._report.progress.show("Judged", count)
        self._verdicts.flush()
        for cause, count in unsettled.items():
            self._report.warn(_UNSETTLED[cause].format(count))
