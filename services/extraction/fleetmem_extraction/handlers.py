"""Takes jobs from LOG, and hands what they find to INTAKE."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from fleetmem_bus.consumers import Consumer, Delivery
from fleetmem_bus.extractions import caller_of
from fleetmem_bus.intake import Intake
from fleetmem_bus.log import Stored, decode
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.extractions import Extraction
from fleetmem_contracts.extraction import REPORT_EVENT
from fleetmem_extraction.attempt import Attempt
from fleetmem_extraction.extractors import Extractor
from fleetmem_extraction.health import Health
from fleetmem_extraction.retrieval import Retrieval
from fleetmem_extraction.settings import ExtractionSettings
from fleetmem_runtime.runtime import Runtime

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    runtime: Runtime
    extractor: Extractor
    health: Health
    settings: ExtractionSettings

    async def run(self) -> None:
        """One job at a time, so that a slow one holds up no other worker."""
        subject = subjects.aggregate(Extraction.aggregate, ">")
        consumer = Consumer(self.runtime.log.stream, "extraction", self._handle, batch=1, subject=subject)
        await consumer.run(self.runtime.tracing)

    async def _handle(self, batch: Sequence[Delivery]) -> None:
        for delivery in batch:
            stored = decode(Extraction, delivery)
            if stored.state.status == "pending":
                present = await self.runtime.log.last(Extraction, delivery.subject)
                if present and present.state.awaits(stored.state.attempt):
                    await self._attempt(stored)

    async def _attempt(self, stored: Stored[Extraction]) -> None:
        client, job, tenant = self.runtime.client, stored.state, stored.event.tenant
        retrieval = Retrieval(client, await caller_of(self.runtime.log, tenant, job), stored.event.requestid)
        attempt = Attempt(job, retrieval, self.extractor, self.health, self.settings)
        try:
            report = await attempt.run()
        except Exception as error:
            if isinstance(error, FleetmemError) and error.code == "unavailable":
                raise
            # Tried again in place, it would hold this worker for good.
            logger.exception("A job failed", extra={"job": job.id})
            report = attempt.abandon()
        await Intake(client).submit_extracted(
            tenant, job.principal, REPORT_EVENT, f"{job.id}-{job.attempt}", report.model_dump(mode="json")
        )
