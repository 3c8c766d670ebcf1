"""The audit's operations. Each first waits for what happened before it to be chained."""

import asyncio
from dataclasses import dataclass, field
from typing import Any, TypeVar

from fleetmem_audit.chains import Chain, Chains
from fleetmem_audit.domain.filters import Filter
from fleetmem_audit.notary import Notary
from fleetmem_audit.paging import read_page, read_page_backwards
from fleetmem_audit.recording import Recording
from fleetmem_audit.verification import verify
from fleetmem_contracts.operations import audit
from fleetmem_runtime.operations import Handler, Request

_OfTenantT = TypeVar("_OfTenantT", bound=audit.OfTenant)


@dataclass(frozen=True)
class Auditor:
    chains: Chains
    notary: Notary
    log: Recording
    access: Recording
    _verifying: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    """Verifications take turns, since they share a process with writes."""

    def handlers(self) -> list[Handler[Any, Any]]:
        return [
            Handler(audit.VERIFY_AUDIT, self._verify),
            Handler(audit.QUERY_AUDIT, self._query),
            Handler(audit.EXPORT_AUDIT, self._export),
            Handler(audit.AUDIT_CHECKPOINT, self._checkpoint),
        ]

    async def _verify(self, request: Request[audit.OfTenant]) -> audit.Verification:
        chain, settled = await self._settled(request)
        async with self._verifying:
            return await verify(chain, self.notary, self.log.stream, settled)

    async def _query(self, request: Request[audit.QueryAudit]) -> audit.AuditPage:
        chain, _ = await self._settled(request)
        read = read_page_backwards if request.arguments.newest_first else read_page
        return await read(chain, request.arguments, Filter.of(request.arguments))

    async def _export(self, request: Request[audit.ExportAudit]) -> audit.AuditPage:
        chain, _ = await self._settled(request)
        return await read_page(chain, request.arguments, Filter())

    async def _checkpoint(self, request: Request[audit.OfTenant]) -> audit.SignedCheckpoint:
        chain, _ = await self._settled(request)
        return audit.SignedCheckpoint(
            checkpoint=await self.notary.checkpoint(chain),
            public_key=self.notary.public_key.public_bytes_raw().hex(),
        )

    async def _settled(self, request: Request[_OfTenantT]) -> tuple[Chain, int]:
        """The chain asked for, and the sequence of LOG up to which it is complete."""
        caller, arguments = request.caller, request.arguments
        tenant = caller.tenant_named(arguments.tenant)
        # Later pages do not wait: each page is itself a call, so a reader would chase its own records.
        if isinstance(arguments, audit.ExportAudit) and arguments.cursor:
            return self.chains.of(tenant), 0
        settled, _ = await asyncio.gather(self.log.catch_up(), self.access.catch_up())
        return self.chains.of(tenant), settled
