"""The first step: an `erased` event for each memory, after which nothing serves it."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from fleetmem_bus.derivations import derived_from
from fleetmem_contracts.events.erasures import Derivation, Erasure
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.events.subscriptions import Subscriptions
from fleetmem_ingest.domain import erasures
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.erasure.selection import (
    erased_since,
    selected,
    space_subjects,
    subscriber_subjects,
    tombstones,
)
from fleetmem_ingest.journal import Journal, now
from fleetmem_runtime.runtime import Runtime

T = TypeVar("T")
HEARTBEAT_SECONDS = 2
_AT_ONCE = 32


async def planned(
    runtime: Runtime,
    principal: str,
    *,
    memory: str | None = None,
    about: str | None = None,
    space: str | None = None,
) -> Erasure:
    return Erasure(
        id=f"e_{secrets.token_hex(12)}",
        requested_by=principal,
        requested_at=now(),
        memory=memory,
        about=about,
        space=space,
        before=await runtime.log.stream.head(),
    )


@dataclass
class Job:
    runtime: Runtime
    journal: Journal
    tenant: str
    erasure: Erasure
    _reported: float = field(default_factory=time.monotonic)

    async def start(self) -> None:
        """Returns once all is hidden. From its first append on, the eraser sees it through."""
        await self.journal.append(self.subject, Change("requested", self.erasure), 0)
        await self.hide()

    @property
    def subject(self) -> str:
        return Erasure.subject(self.tenant, self.erasure.id)

    async def hide(self) -> None:
        chosen = await selected(self.runtime, self.tenant, self.erasure)
        await self.each(chosen, self._hide)
        # Only now: a derivation noted later finds its source erased, and is refused.
        async for level in derived_from(self.runtime.log, self.tenant, chosen):
            await self.each(level, lambda edge: self._hide(edge.derived, edge))
        await self._hide_names()
        await self._end_subscriptions()
        matching, memories, derived = set(chosen), 0, 0
        async for previous, tombstone in tombstones(self.runtime, self.tenant, self.erasure):
            memories += tombstone.id in matching
            derived += tombstone.id not in matching and previous > 0
        await self.report(stage="deleting", memories=memories, derived=derived)

    async def each(self, items: Sequence[T], work: Callable[[T], Awaitable[None]]) -> None:
        """Says meanwhile that it is alive, or the eraser would take over."""
        for start in range(0, len(items), _AT_ONCE):
            await asyncio.gather(*map(work, items[start : start + _AT_ONCE]))
            if time.monotonic() - self._reported > HEARTBEAT_SECONDS:
                await self.report()

    async def report(self, **changes: object) -> None:
        wanted = self.erasure.replace(**changes)
        self.erasure = await self.journal.change(
            Erasure, self.subject, lambda present: erasures.advance(present, wanted)
        )
        self._reported = time.monotonic()

    async def _hide(self, identity: str, edge: Derivation | None = None) -> None:
        subject = Memory.subject(self.tenant, identity)
        # Text that was written again after this erasure had hidden it is a new memory.
        async for stored in self.runtime.log.back_from(await self.runtime.log.last(Memory, subject)):
            if stored.state.erasure == self.erasure.id:
                return
        await self.journal.changes(
            Memory, subject, lambda it: erasures.erase(it, identity, edge, self.erasure)
        )

    async def _hide_names(self) -> None:
        for subject in await space_subjects(self.runtime, self.tenant, self.erasure):
            await self.journal.change(Space, subject, erasures.unname)

    async def _end_subscriptions(self) -> None:
        for subject in await subscriber_subjects(self.runtime, self.tenant, self.erasure):
            if not await erased_since(self.runtime.log, Subscriptions, subject, self.erasure.before):
                await self.journal.change(
                    Subscriptions, subject, lambda it: erasures.unsubscribe(it, self.erasure)
                )
