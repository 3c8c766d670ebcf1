"""Moves past periods from NATS into files. Each round ends with the retention, if there is one.

The steps are: write the records, write the seal, purge NATS. Readers skip in NATS what a seal covers, and each
round begins from what it finds, so a crash between any two steps loses nothing and repeats nothing.
"""

import asyncio
import hashlib
import logging
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import filelock

from fleetmem_audit.archive import Archive, refusal, usable
from fleetmem_audit.chains import Chain, Chains
from fleetmem_audit.checkpoint_folder import Held
from fleetmem_audit.domain import seals
from fleetmem_audit.domain.blocks import Block, Tip
from fleetmem_audit.domain.entries import stamp
from fleetmem_audit.domain.seals import Chunk, Seal
from fleetmem_audit.notary import Notary
from fleetmem_audit.retention import expire
from fleetmem_audit.trail import Trail
from fleetmem_contracts.audit.records import AuditRecord
from fleetmem_contracts.audit.verifier import ChainVerifier
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import ChainedEvent
from fleetmem_store.holds import are_deletes_held
from fleetmem_store.port import Records
from fleetmem_telemetry.metrics import Gauge

logger = logging.getLogger(__name__)

FILE_RECORDS = 100_000
"""A period ends early, with the block that brings it to this many."""
_ROUND_SECONDS = 300
_UNSEALED = Gauge("audit_unsealed_chains", "Chains that the last round of sealing failed on.")


class _Draft:
    """A period that is being written."""

    def __init__(self, archive: Archive, start: Tip, closes: str) -> None:
        self.start = self.tip = start
        self.closes = closes
        self.chunks: list[Chunk] = []
        self.digest = hashlib.sha256()
        self._archive = archive
        self._records: list[AuditRecord] = []
        self._lines: list[bytes] = []
        self._held_bytes = self._offset = 0

    async def add(self, block: Block) -> None:
        for record in block.records:
            self._records.append(record)
            self._lines.append(seals.line_of(record))
            self._held_bytes += len(self._lines[-1])
            if record.number % seals.SPAN == 0 or self._held_bytes >= seals.CHUNK_BYTES:
                await asyncio.to_thread(self.flush)

    def flush(self) -> None:
        if not self._records:
            return
        tip = self.tip.after([vars(record) for record in self._records], self._records[-1].hash)
        frame = seals.pack(self._lines)
        if seals.unpack(frame, self.tip.head, tip) is None:
            raise refusal(f"The records after {self.tip.records} would not read back.")
        self._archive.append_to_draft(self.start.records + 1, frame)
        self.digest.update(frame)
        self.chunks.append(Chunk(offset=self._offset, size=len(frame), tip=tip))
        self.tip, self._offset = tip, self._offset + len(frame)
        self._records, self._lines, self._held_bytes = [], [], 0


@dataclass(frozen=True)
class Sealer:
    root: Path
    notary: Notary
    state: Records
    period_seconds: float
    retention: timedelta | None
    now: Callable[[], datetime] = lambda: datetime.now(UTC)

    async def run(self, chains: Chains) -> None:
        while True:
            try:
                failures = await self.seal_all(chains)
            except FleetmemError as error:
                logger.error("No period was sealed", extra={"cause": str(error)})
                failures = 1
            _UNSEALED.set(failures)
            await asyncio.sleep(min(self.period_seconds / 2, _ROUND_SECONDS))

    async def seal_all(self, chains: Chains) -> int:
        """Returns how many chains failed. Of replicas that share the folder, one works at a time."""
        failures = 0
        with usable(), suppress(filelock.Timeout), filelock.FileLock(self.root / ".lock", timeout=0):
            for tenant in await chains.tenants():
                try:
                    await self.seal(chains.of(tenant))
                except FleetmemError as error:
                    logger.error("No period was sealed", extra={"tenant": tenant, "cause": str(error)})
                    failures += 1
        return failures

    async def seal(self, chain: Chain) -> None:
        held = await self.notary.held(chain.tenant)
        trail = await chain.trail()
        # Asked once the end is fixed: a backup that begins later then holds all that is sealed here.
        if await are_deletes_held(self.state):
            return
        try:
            if await self._has_period_due(trail):
                try:
                    await asyncio.to_thread(trail.archive.drop_drafts)
                    for seal in await self._write(trail, held):
                        await asyncio.to_thread(trail.archive.commit, seal)
                finally:
                    trail.archive.drop_drafts()
                trail = replace(trail, listing=await asyncio.to_thread(trail.archive.listing))
            await self._purge(trail)
        finally:
            # Also when the disk is full, which this may cure.
            if self.retention and not await are_deletes_held(self.state):
                await asyncio.to_thread(expire, trail.archive, self.notary, self.retention, self.now())

    async def _has_period_due(self, trail: Trail) -> bool:
        if trail.tip.records <= trail.listing.end:
            return False
        async with aclosing(trail.blocks(trail.listing.end)) as found:
            first = await anext(found, None)
        if not isinstance(first, Block):
            raise refusal(first.detail if first else "Its last block misstates its records.")
        return self._is_due(first, trail)

    def _is_due(self, first: Block, trail: Trail) -> bool:
        """Of the period that begins with this block."""
        waiting = trail.tip.records - first.records[0].number + 1
        return waiting >= FILE_RECORDS or self._close_of(first) <= stamp(self.now())

    def _close_of(self, block: Block) -> str:
        try:
            seconds = datetime.fromisoformat(block.records[0].time).timestamp()
            return stamp(
                datetime.fromtimestamp((seconds // self.period_seconds + 1) * self.period_seconds, UTC)
            )
        except (ValueError, OverflowError):
            return ""

    async def _write(self, trail: Trail, held: Held) -> list[Seal]:
        """Drafts each period that is due. It verifies on to the chain's end, where the checkpoints are."""
        before = await self._newest(trail)
        tip, last_event = (before.tip, before.last_event) if before else (Tip(), None)
        verifier = ChainVerifier(trail.tenant, self.notary.public_key, held.checkpoints.values())
        verifier.start_after(tip.records, tip.head)
        written: list[Seal] = []
        draft: _Draft | None = None
        is_drafting = True
        async with aclosing(trail.blocks(tip.records)) as found:
            async for block in found:
                if not isinstance(block, Block):
                    raise refusal(block.detail)
                block.verify(verifier, tip)
                if verifier.findings.count:
                    break
                if draft and (
                    block.records[0].time >= draft.closes or tip.records - draft.start.records >= FILE_RECORDS
                ):
                    written.append(await self._finish(trail, draft, last_event))
                    draft = None
                if is_drafting := is_drafting and (draft is not None or self._is_due(block, trail)):
                    draft = draft or _Draft(trail.archive, tip, self._close_of(block))
                    await draft.add(block)
                    if (event := block.last_event()) and (not last_event or event.seq > last_event.seq):
                        last_event = event
                tip = block.tip
        verifier.finish()
        if verifier.findings.count:
            raise refusal(verifier.findings.problems[0].detail)
        return [*written, await self._finish(trail, draft, last_event)] if draft else written

    async def _finish(self, trail: Trail, draft: _Draft, last_event: ChainedEvent | None) -> Seal:
        await asyncio.to_thread(draft.flush)
        seal = Seal(
            tenant=trail.tenant,
            start=draft.start,
            tip=draft.tip,
            last_event=last_event,
            chunks=draft.chunks,
            sha256=draft.digest.hexdigest(),
            time=stamp(self.now()),
            public_key=self.notary.public_hex,
            signature="",
        )
        return self.notary.vouch(seal)

    async def _newest(self, trail: Trail) -> Seal | None:
        period = trail.listing.newest
        if period is None or (seal := await trail.trusted(period)) is None:
            if period and (problem := await asyncio.to_thread(trail.archive.problem, period)):
                raise refusal(problem.detail)
            return None
        return seal

    async def _purge(self, trail: Trail) -> None:
        """Only of what is on disk, whole. The chain's last block stays, since the next append names it."""
        if not trail.listing.end:
            return
        listing = await asyncio.to_thread(trail.archive.listing)
        seq, oldest = await trail.live.next(0)
        if oldest is None or oldest.tip.records > listing.end or seq >= trail.end:
            return
        after = max(oldest.records[0].number - 1, listing.expired)
        for period in listing.kept:
            if period.last > after:
                await asyncio.to_thread(trail.archive.require_whole, period, after)
                after = period.last
        seal = await self._newest(replace(trail, listing=listing))
        seq, tip = await trail.live.seek(lambda tip: tip.records > listing.end, trail.end)
        if seal is None or seal.tip != tip:
            raise refusal(f"The chain in NATS is not the one that was sealed at record {listing.end}.")
        await trail.live.purge(min(seq + 1, trail.end))
