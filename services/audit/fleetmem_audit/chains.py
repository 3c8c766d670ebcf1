"""The tenants' chains in AUDIT, a subject each."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing

from fleetmem_audit.domain import blocks
from fleetmem_audit.domain.blocks import Tip
from fleetmem_audit.domain.entries import Entry
from fleetmem_bus.scan import scan, scan_backwards
from fleetmem_bus.streams import Record, Stream, WrongSequence
from fleetmem_contracts import subjects


class Chain:
    def __init__(self, stream: Stream, tenant: str) -> None:
        self.tenant = tenant
        self._stream = stream
        self._subject = subjects.of_stream(subjects.AUDIT, tenant)
        self._appending = asyncio.Lock()
        self._known: tuple[int, Tip] | None = None
        """The last block that this replica saw. If it is stale, the conditional append says so."""

    async def extend(self, entries: Sequence[Entry]) -> None:
        """On return each entry is in the chain exactly once, whoever put it there."""
        async with self._appending:
            while entries:
                end, tip = self._known or await self._load()
                self._known = None
                entries = await self._unchained(entries, end, tip)
                try:
                    while entries:
                        data, following = blocks.seal(tip, entries)
                        end = await self._stream.append(self._subject, data, end)
                        entries, tip = entries[following.records - tip.records :], following
                except WrongSequence:
                    continue
                self._known = end, tip

    async def end(self) -> int:
        """The sequence of the last block."""
        last = await self._stream.last(self._subject)
        return last.seq if last else 0

    def messages(self, after: int, end: int) -> AsyncGenerator[Record]:
        return scan(self._stream, self._subject, after, end)

    async def messages_backwards(self, after: int, below: int | None) -> AsyncGenerator[Record]:
        """From the block that holds the record numbered `below`, or from the last."""
        end = await self.end()
        if below is not None:
            before = await self.seek(lambda tip: tip.records >= below, end)
            while (message := await self._stream.next(self._subject, before)) and not blocks.read(
                message.data
            ):
                before = message.seq
            end = message.seq if message else end
        async with aclosing(scan_backwards(self._stream, self._subject, after, end)) as messages:
            async for message in messages:
                yield message

    async def seek(self, reached: Callable[[Tip], bool], end: int) -> int:
        """A sequence just before the first block whose tip has `reached`. Quickest near the end."""
        low, high, step = 0, end, 1
        while low < high:
            probe, step = max(high - step, (low + high) // 2), 2 * step
            message = await self._stream.next(self._subject, probe)
            block = blocks.read(message.data) if message else None
            if message and block and not reached(block.tip):
                low = message.seq
            else:
                high = probe
        return low

    async def _load(self) -> tuple[int, Tip]:
        last = await self._stream.last(self._subject)
        if last is None:
            return 0, Tip()
        if block := blocks.read(last.data):
            return last.seq, block.tip
        # Damage is for the verifier to report. Recording goes on from the last block that can be read.
        tip = Tip()
        async for message in self.messages(0, last.seq):
            if block := blocks.read(message.data):
                tip = block.tip
        return last.seq, tip

    async def _unchained(self, entries: Sequence[Entry], end: int, tip: Tip) -> Sequence[Entry]:
        """Only an entry that comes late, as a redelivery or from a slower replica, costs a search."""
        late = [entry for entry in entries if tip.has_reached(entry)]
        if not late:
            return entries
        unseen = {blocks.identity(entry) for entry in late}
        start = await self.seek(lambda earlier: any(map(earlier.has_reached, late)), end)
        async with aclosing(self.messages(start, end)) as messages:
            async for message in messages:
                if block := blocks.read(message.data):
                    unseen -= {blocks.identity(vars(record)) for record in block.records}
                if not unseen:
                    break
        return [entry for entry in entries if not tip.has_reached(entry) or blocks.identity(entry) in unseen]


class Chains:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._extended: dict[str, Chain] = {}
        self.unsigned: set[str] = set()
        """Tenants whose chains may have grown since this replica last signed them."""

    def of(self, tenant: str) -> Chain:
        return self._extended.get(tenant) or Chain(self._stream, tenant)

    async def tenants(self) -> list[str]:
        names = await self._stream.subjects(subjects.of_stream(subjects.AUDIT, "*"))
        return [name.rpartition(".")[2] for name in names]

    async def extend(self, entries: Sequence[Entry]) -> None:
        by_tenant: dict[str, list[Entry]] = {}
        for entry in entries:
            by_tenant.setdefault(entry["tenant"], []).append(entry)
        async with asyncio.TaskGroup() as group:
            for tenant, own in by_tenant.items():
                group.create_task(self._extend(tenant, own))

    async def _extend(self, tenant: str, entries: Sequence[Entry]) -> None:
        try:
            await self._extended.setdefault(tenant, self.of(tenant)).extend(entries)
        finally:
            self.unsigned.add(tenant)
