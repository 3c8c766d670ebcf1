"""Verifies a tenant's chain against its checkpoints and against LOG, in one pass over both."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from fleetmem_audit.chains import Chain
from fleetmem_audit.domain import blocks, entries
from fleetmem_audit.notary import Notary
from fleetmem_contracts import subjects
from fleetmem_contracts.audit.records import AuditRecord, sha256
from fleetmem_contracts.audit.verifier import ChainVerifier, Findings
from fleetmem_contracts.operations.audit import Verification
from fleetmem_store.port import Record, Records
from fleetmem_telemetry.metrics import Counter

_GAPS_AT_ONCE = 64
_DISCREPANCIES = Counter("audit_discrepancies", "Problems that verifications found.")


async def verify(chain: Chain, notary: Notary, log: Records, settled: int) -> Verification:
    """Every event of LOG up to `settled` must be in the chain. Later ones may be."""
    held = await notary.held(chain.tenant)
    verifier = ChainVerifier(chain.tenant, notary.public_key, held.checkpoints.values())
    findings = verifier.findings
    for name in held.unreadable:
        findings.add("checkpoint_invalid", f"The file {name} is not a checkpoint.")
    end, tip = await chain.end(), blocks.Tip()
    async with aclosing(_events(log, chain.tenant, await log.head())) as events:
        comparison = _Comparison(log, events, findings)
        async for message in chain.messages(0, end):
            if (block := blocks.read(message.data)) is None:
                findings.add("unreadable", f"Message {message.seq} of AUDIT is not a block of records.")
                continue
            for record in block.records:
                verifier.add(record)
                if record.kind == "event":
                    await comparison.add(record)
            # Searches rely on tips, so a false one could hide records from them.
            if not findings.count and not block.follows(tip):
                findings.add("record_edited", f"Message {message.seq} of AUDIT misstates its own records.")
            tip = block.tip
            await asyncio.sleep(0)
        verifier.finish()
        await comparison.finish(settled)
    _DISCREPANCIES.add(findings.count)
    if not findings.count:
        await notary.sign(verifier, held)
    return Verification.of(verifier)


class _Comparison:
    """Joins records to events. Both come nearly in LOG's order, so only those out of order are held."""

    def __init__(self, log: Records, events: AsyncGenerator[Record], findings: Findings) -> None:
        self._log = log
        self._events = events
        self._report = findings.add
        self._read_to = 0
        self._unmatched: dict[int, tuple[str, str]] = {}
        self._gaps: list[AuditRecord] = []

    async def add(self, record: AuditRecord) -> None:
        while self._read_to < record.seq and (event := await anext(self._events, None)):
            self._read_to = event.seq
            self._unmatched[event.seq] = event.subject, sha256(event.data)
        found = self._unmatched.pop(record.seq, None)
        if found is None:
            self._gaps.append(record)
            if len(self._gaps) == _GAPS_AT_ONCE:
                await self._explain_gaps()
        elif found != (record.subject, record.digest):
            detail = f"Event {record.seq} of LOG is not the one in record {record.number}."
            self._report("event_edited", detail, record.number, record.seq)

    async def finish(self, settled: int) -> None:
        await self._explain_gaps()
        for seq in self._unmatched:
            if seq <= settled:
                self._unrecorded(seq)
        while (event := await anext(self._events, None)) and event.seq <= settled:
            self._unrecorded(event.seq)

    def _unrecorded(self, seq: int) -> None:
        self._report("event_unrecorded", f"Event {seq} of LOG has no record.", None, seq)

    async def _explain_gaps(self) -> None:
        gaps, self._gaps = self._gaps, []
        await asyncio.gather(*map(self._explain, gaps))

    async def _explain(self, record: AuditRecord) -> None:
        """Asks LOG as it is now, so an erasure that began during this verification counts."""
        subject = record.subject or ""
        event = await self._log.next(subject, record.seq - 1) if subject and record.seq > 0 else None
        if event and event.seq == record.seq:
            detail = f"Record {record.number} repeats event {record.seq} of LOG."
            self._report("event_repeated", detail, record.number, record.seq)
            return
        while event and not entries.excuses(entries.type_of(event.data), record.operation):
            event = await self._log.next(subject, event.seq)
        # An erasure is never deleted, so nothing excuses its own absence.
        if event is None or entries.is_erasure(record.operation):
            detail = f"Event {record.seq} of LOG, in record {record.number}, is gone and was not erased."
            self._report("event_deleted", detail, record.number, record.seq)


async def _events(log: Records, tenant: str, until: int) -> AsyncGenerator[Record]:
    """The tenant's events in order."""
    if tenant == subjects.NO_TENANT:
        async with aclosing(log.scan(subjects.of_stream(subjects.LOG, ">"), until=until)) as events:
            async for event in events:
                if entries.tenant_of_event(event.subject) == tenant:
                    yield event
        return
    # No one filter matches both a subject that ends at the tenant and one that goes on.
    async with (
        aclosing(log.scan(subjects.aggregate("*", tenant), until=until)) as short,
        aclosing(log.scan(subjects.aggregate("*", tenant, ">"), until=until)) as long,
    ):
        waiting = await anext(short, None)
        async for event in long:
            while waiting and waiting.seq < event.seq:
                yield waiting
                waiting = await anext(short, None)
            yield event
        while waiting:
            yield waiting
            waiting = await anext(short, None)
