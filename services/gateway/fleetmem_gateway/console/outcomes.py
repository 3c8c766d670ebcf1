"""What to say after an action, from its result. Where nothing was done, that is raised as a conflict."""

from collections import Counter
from datetime import UTC

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.dead_letters import Dropped
from fleetmem_contracts.operations.documents import DocumentForgotten, DocumentPut
from fleetmem_contracts.operations.erasure import ErasureStarted
from fleetmem_contracts.operations.failed_extractions import JobOutcomes
from fleetmem_contracts.operations.overlaps import Corrected, ResolvedOverlaps, Unresolved
from fleetmem_contracts.operations.policy import PolicyView
from fleetmem_contracts.operations.review import PrincipalStanding, Reviewed
from fleetmem_contracts.operations.writing import Changed, Remembered, Restored
from fleetmem_gateway.console.text import count

_ERASING = "It is hidden, and its erasure has begun."
_WITHHELD = {
    "source": "a source of it is withheld",
    "quarantined": "it is in quarantine",
    "candidate": "the policy withholds what is extracted until it is approved",
    "rejected": "its text is rejected",
}
_VERDICTS = {
    "corrected": "The newer now replaces the older.",
    "grouped": "They are now served as one.",
    "kept": "Both stay.",
    "proposed": "Proposed. Both stay until the first author or a reviewer decides.",
    "open": "The pair is open again.",
}


def revised(result: Remembered) -> str:
    if result.trust == "quarantined":
        return "The new text is stored in quarantine, and waits for a reviewer."
    said = (
        "Revised. This is the new version." if result.status == "stored" else "That text was stored already."
    )
    return said + _redactions(result.redactions)


def corrected(result: Corrected) -> str:
    said = "Corrected. This is the new version." if result.status == "corrected" else _VERDICTS["proposed"]
    return said + _redactions(result.redactions)


def retracted(result: Changed) -> str:
    _require(result.status == "retracted", f"That memory is {result.status}.")
    return "Retracted."


def erased(result: Changed) -> str:
    return _ERASING if result.status == "erasing" else "It is erased already."


def restored(result: Restored) -> str:
    _require(result.status != "superseded", "A revision has replaced that memory. Correct the newer one.")
    _require(result.status != "retracted", "That memory is still retracted.")
    if result.status != "active":
        return f"It is no longer retracted or rejected, but it is {result.status}."
    return "Restored." + _still(result.withheld)


def approved(result: Reviewed) -> str:
    trust = (
        "verified"
        if result.trust == "verified"
        else f"{result.trust}, since it is no more trusted than its sources"
    )
    replaced = " It replaces the memory that it was proposed for." if result.replaced else ""
    return f"Approved. It is {trust}.{replaced}{_still(result.withheld)}"


def quarantined(result: Reviewed) -> str:
    _require(result.trust == "quarantined", f"That memory is {result.status} and {result.trust}.")
    return "Quarantined."


def released(result: Reviewed) -> str:
    return (
        f"It has no quarantine of its own now.{_still(result.withheld)}" if result.withheld else "Released."
    )


def decided(result: ResolvedOverlaps) -> str:
    [verdict] = result.results
    if isinstance(verdict, Unresolved):
        raise FleetmemError.from_problem(verdict.error)
    return _VERDICTS[verdict.status]


def held(result: PrincipalStanding) -> str:
    assert result.quarantined_since
    since = f"{result.quarantined_since.astimezone(UTC):%Y-%m-%d %H:%M}"
    was = "was already" if result.previously_since == result.quarantined_since else "is"
    unknown = "" if result.known else " No key or write of it was found, so check the name."
    return f"{result.principal} {was} in quarantine from {since}.{unknown}"


def freed(result: PrincipalStanding) -> str:
    _require(result.previously_since is not None, f"{result.principal} is not in quarantine.")
    return f"{result.principal} is released."


def dropped(result: Dropped) -> str:
    _require(result.dropped > 0, "That dead letter is gone: it was replayed or dropped meanwhile.")
    return "The dead letter is dropped."


def jobs_settled(result: JobOutcomes) -> str:
    tally = Counter(each.outcome for each in result.results)
    if (errors := [each.error for each in result.results if each.error]) and len(errors) == tally.total():
        raise FleetmemError.from_problem(errors[0])
    _require(bool(tally or result.next_cursor), "No failed job is left.")
    said = ", ".join(f"{count(number, 'job')} {outcome}" for outcome, number in tally.items())
    return f"{said or 'No failed job was among those examined'}.{' More may remain.' if result.next_cursor else ''}"


def erasing(result: ErasureStarted) -> str:
    return f"Hidden from every agent: {count(result.memories, 'memory', 'memories')}, and {result.derived:,} derived."


def document_put(result: DocumentPut) -> str:
    if result.status != "stored":
        return f"The document is {result.status}."
    waiting = f" {result.quarantined:,} wait for review." if result.quarantined else ""
    return (
        f"Stored as version {result.version}: {count(result.added, 'passage')} added, {result.kept:,} kept, "
        f"{result.retired:,} retired.{waiting}{_redactions(result.redactions)}"
    )


def document_forgotten(result: DocumentForgotten) -> str:
    return "The document is retracted." if result.status == "retracted" else _ERASING


def retention_set(result: PolicyView) -> str:
    return (
        f"The policy is at version {result.version}, with {count(len(result.retention), 'retention rule')}."
    )


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise FleetmemError("conflict", f"{otherwise} Nothing was done.")


def _still(rule: str | None) -> str:
    return f" It is still withheld from agents: {_WITHHELD.get(rule, rule)}." if rule else ""


def _redactions(found: dict[str, int]) -> str:
    return f" {count(sum(found.values()), 'value')} had to be redacted." if found else ""
