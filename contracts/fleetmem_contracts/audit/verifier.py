"""Checks a chain, record by record and in flat memory, against signed checkpoints."""

from collections.abc import Iterable, Sequence
from typing import Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import BaseModel, Field, ValidationError

from fleetmem_contracts.audit.checkpoints import Checkpoint
from fleetmem_contracts.audit.records import GENESIS, AuditRecord

MAX_PROBLEMS = 100

DiscrepancyKind = Literal[
    "unreadable",
    "record_edited",
    "record_misplaced",
    "link_broken",
    "tail_cut",
    "tail_unsigned",
    "checkpoint_differs",
    "checkpoint_invalid",
    "event_edited",
    "event_deleted",
    "event_unrecorded",
    "event_repeated",
]


class Discrepancy(BaseModel):
    kind: DiscrepancyKind
    detail: str
    record: int | None = Field(None, description="The number of the record concerned.")
    log_seq: int | None = Field(None, description="The sequence in LOG of the event concerned.")


class Findings:
    """Counts every problem, and keeps the first few."""

    def __init__(self) -> None:
        self.problems: list[Discrepancy] = []
        self.count = 0

    def add(
        self, kind: DiscrepancyKind, detail: str, record: int | None = None, log_seq: int | None = None
    ) -> None:
        self.count += 1
        if self.count <= MAX_PROBLEMS:
            self.problems.append(Discrepancy(kind=kind, detail=detail, record=record, log_seq=log_seq))


class ChainVerifier:
    """Give it each record in stored order, then call `finish`."""

    def __init__(self, tenant: str, key: Ed25519PublicKey, checkpoints: Iterable[Checkpoint]) -> None:
        self.tenant = tenant
        self.findings = Findings()
        self.records = 0
        """How many it was given."""
        self.number, self.head = 0, GENESIS
        """Of the last record."""
        self.signed = 0
        """The length of the longest valid checkpoint."""
        self._awaited: dict[int, list[Checkpoint]] = {}
        for checkpoint in checkpoints:
            name = f"The checkpoint at record {checkpoint.records}"
            if not checkpoint.is_signed_by(key):
                self.findings.add("checkpoint_invalid", f"{name} was edited, or signed by another key.")
            elif checkpoint.tenant != tenant:
                self.findings.add("checkpoint_invalid", f"{name} is another tenant's.")
            elif checkpoint.records:
                self._awaited.setdefault(checkpoint.records, []).append(checkpoint)
                self.signed = max(self.signed, checkpoint.records)

    def skip_to(self, record: AuditRecord) -> None:
        """Take what comes before `record` on trust."""
        self.number, self.head = record.number - 1, record.previous

    def add(self, record: AuditRecord) -> None:
        number, report = record.number, self.findings.add
        if record.computed_hash() != record.hash:
            report("record_edited", f"Record {number} does not match its hash.", number)
        elif record.tenant != self.tenant:
            report("record_misplaced", f"Record {number} is another tenant's.", number)
        if number != self.number + 1:
            detail = f"Record {number} stands where {self.number + 1} should: records were dropped or moved."
            report("record_misplaced", detail, self.number + 1)
        elif record.previous != self.head:
            report("link_broken", f"Record {number} was not written after this record {self.number}.", number)
        for checkpoint in self._awaited.pop(number, ()):
            if checkpoint.head != record.hash:
                detail = f"The chain up to record {number} is not the one signed at {checkpoint.time}."
                report("checkpoint_differs", detail, number)
        self.records += 1
        self.number, self.head = number, record.hash

    def finish(self) -> None:
        if self._awaited:
            number = max(self._awaited)
            signed = f"record {number}, which was signed at {self._awaited[number][0].time}"
            if number > self.number:
                detail = f"The chain ends at record {self.number}, short of {signed}."
                self.findings.add("tail_cut", detail, self.number + 1)
            else:
                self.findings.add("checkpoint_differs", f"The chain lacks {signed}.", number)


def verify_export(
    lines: Iterable[str], checkpoints: Sequence[Checkpoint], key: Ed25519PublicKey
) -> ChainVerifier:
    """Checks JSON lines against one or more checkpoints of the same tenant."""
    verifier = ChainVerifier(checkpoints[0].tenant, key, checkpoints)
    for place, line in enumerate(lines, 1):
        if line.strip():
            try:
                verifier.add(AuditRecord.model_validate_json(line))
            except ValidationError:
                verifier.findings.add("unreadable", f"Line {place} is not an audit record.")
    verifier.finish()
    # Anyone can continue a hash chain, so only a signature vouches for a record.
    if verifier.number > verifier.signed and not verifier.findings.count:
        detail = f"No checkpoint given covers the records after {verifier.signed}."
        verifier.findings.add("tail_unsigned", detail, verifier.signed + 1)
    return verifier
