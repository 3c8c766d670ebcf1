"""Reads a tenant's chain, sealed and live alike, as it stood when it was opened."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Self

from fleetmem_audit.archive import Archive, edited, missing
from fleetmem_audit.domain import blocks
from fleetmem_audit.domain.blocks import Block, Tip
from fleetmem_audit.domain.seals import Seal
from fleetmem_audit.live import Live
from fleetmem_contracts.audit.files import Listing, Period
from fleetmem_contracts.audit.verifier import Discrepancy, Findings
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import ChainedEvent


@dataclass(frozen=True)
class Trail:
    live: Live
    archive: Archive
    listing: Listing
    end: int
    """The sequence of the last block."""
    tip: Tip

    @classmethod
    async def open(cls, live: Live, archive: Archive) -> Self:
        # The files first, so that none of them is ahead of the tip.
        return cls(live, archive, await asyncio.to_thread(archive.listing), *await live.end())

    @property
    def tenant(self) -> str:
        return self.archive.tenant

    async def trusted(self, period: Period | None) -> Seal | None:
        return await asyncio.to_thread(self.archive.trusted, period) if period else None

    async def blocks(self, after: int) -> AsyncGenerator[Block | Discrepancy]:
        """From the record after number `after`, with a discrepancy for whatever cannot be read.

        What is sealed meanwhile, and so leaves NATS, is read from its file.
        """
        listing, after = self.listing, max(after, self.listing.expired)
        while True:
            async for item in self._sealed(listing, after):
                yield item
            after, has_begun = max(after, listing.end), False
            if after >= self.tip.records and listing is not self.listing:
                return
            async with aclosing(self.live.messages(await self._before(after), self.end)) as messages:
                async for message in messages:
                    if (block := blocks.read(message.data)) is None:
                        detail = f"Message {message.seq} of TRAIL is not a block of records."
                        yield Discrepancy(kind="unreadable", detail=detail)
                        continue
                    if (first := block.records[0].number) > after + 1:
                        if (listing := await asyncio.to_thread(self.archive.listing)).end > after:
                            break
                        if not has_begun:
                            yield missing(after + 1, first - 1)
                    if rest := block if has_begun or not after else block.after(after):
                        yield rest
                        after, has_begun = max(after, block.tip.records), True
                    await asyncio.sleep(0)
                else:
                    if after >= self.tip.records:
                        return
                    if (listing := await asyncio.to_thread(self.archive.listing)).end <= after:
                        return

    async def seek(self, reached: Callable[[Tip], bool]) -> int:
        """A record number, with all up to it short of `reached`."""
        if not reached(self.tip):
            return self.tip.records
        _, tip = await self.live.seek(reached, self.end)
        return tip.records or await asyncio.to_thread(self._seek_sealed, reached)

    async def last_event(self) -> ChainedEvent | None:
        """The one of the highest sequence. It reads a seal, or a few blocks."""
        if not (seq := self.tip.highest_seq.get("event")):
            return None
        if (seal := await self.trusted(self.listing.newest)) and seal.tip.highest_seq.get("event") == seq:
            return seal.last_event
        start = await self.seek(lambda tip: tip.highest_seq.get("event", 0) >= seq)
        async with aclosing(self.blocks(start)) as found:
            async for block in found:
                if isinstance(block, Block) and (event := block.last_event()) and event.seq == seq:
                    return event
        raise FleetmemError("conflict", f"The record of event {seq} cannot be read. Call verify_audit.")

    def check_reaches(self, records: int, head: str, findings: Findings) -> None:
        """That NATS has not fallen behind a point that was signed."""
        if self.tip.records < records:
            detail = (
                f"The chain ends at record {self.tip.records}, short of record {records}, which was signed."
            )
            findings.add("tail_cut", detail, self.tip.records + 1)
        elif self.tip.records == records and self.tip.head != head:
            detail = f"The chain up to record {records} is not the one that was signed."
            findings.add("checkpoint_differs", detail, records)

    async def confirmed(self, problem: Discrepancy) -> Discrepancy:
        """Raises if it is only that a retention deleted the file after it was listed."""
        if (await asyncio.to_thread(self.archive.listing)).expired > self.listing.expired:
            raise FleetmemError("unavailable", "Records expired while they were read.", retry_after=1)
        return problem

    async def _before(self, after: int) -> int:
        return (await self.live.seek(lambda tip: tip.records > after, self.end))[0] if after else 0

    async def _sealed(self, listing: Listing, after: int) -> AsyncGenerator[Block | Discrepancy]:
        until = max(self.tip.records, self.listing.end)
        for period in listing.kept[bisect_right(listing.kept, after, key=lambda each: each.last) :]:
            if period.first > after + 1:
                yield await self.confirmed(missing(after + 1, period.first - 1))
            seal = await asyncio.to_thread(self.archive.seal, period)
            has_failed = seal is None
            for index, chunk in enumerate(seal.chunks if seal else ()):
                if seal and after < min(chunk.tip.records, until):
                    block = await asyncio.to_thread(self.archive.block, seal, index)
                    if block is None:
                        has_failed = True
                    elif rest := block.after(after):
                        yield rest if chunk.tip.records <= until else rest.up_to(self.tip)
                    after = chunk.tip.records
            if has_failed:
                yield await self.confirmed(edited(period))
            if (after := max(after, period.last)) >= until:
                return

    def _seek_sealed(self, reached: Callable[[Tip], bool]) -> int:
        def ends_there(period: Period) -> bool:
            return (seal := self.archive.seal(period)) is None or reached(seal.tip)

        kept = self.listing.kept
        if (index := bisect_left(kept, True, key=ends_there)) == len(kept):
            return self.listing.end
        seal = self.archive.seal(kept[index])
        short = [chunk.tip.records for chunk in (seal.chunks if seal else ()) if not reached(chunk.tip)]
        return max(short, default=kept[index - 1].last if index else 0)
