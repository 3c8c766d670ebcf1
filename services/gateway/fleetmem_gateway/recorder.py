"""Writes ACCESS."""

import asyncio
import logging
import uuid
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from nats.aio.client import Client

from fleetmem_bus.access import record_access
from fleetmem_contracts import subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import AccessRecord
from fleetmem_contracts.operations import registry
from fleetmem_telemetry.metrics import Timer
from fleetmem_telemetry.tracing import current_trace_id

logger = logging.getLogger(__name__)

UNKNOWN = "unknown"
"""Stands for a name that no operation has, which is a caller's text and so is never recorded."""
MAX_HELD = 1_000
"""The kinds of refusal counted apart, and the records kept whole, while they wait."""
CALLS = Timer("calls", "Calls to the gateway, refusals included.", "operation")


class Visit(NamedTuple):
    """Who asked for what."""

    operation: str = UNKNOWN
    tenant: str = subjects.NO_TENANT
    principal: str | None = None
    key_id: str | None = None

    @classmethod
    def of(cls, name: str, caller: Caller | None = None) -> "Visit":
        operation = name if name in registry() else UNKNOWN
        return cls(operation, caller.tenant, caller.principal, caller.key_id) if caller else cls(operation)

    def record(
        self, request_id: str, outcome: str, memories: Iterable[str] = (), count: int = 1
    ) -> AccessRecord:
        return AccessRecord(
            **self._asdict(),
            request_id=request_id,
            time=datetime.now(UTC),
            outcome=outcome,
            memories=list(dict.fromkeys(memories)),
            trace_id=current_trace_id(),
            count=count,
        )


def new_request_id() -> str:
    return uuid.uuid4().hex


class Recorder:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._counts: Counter[tuple[Visit, str]] = Counter()
        self._held: dict[str, AccessRecord] = {}

    async def write(self, record: AccessRecord) -> None:
        """Returns once the record is durable. Otherwise raises `unavailable`, and holds it for later."""
        try:
            await record_access(self._client, record)
        except BaseException:
            self.hold(record)
            raise

    def hold(self, record: AccessRecord) -> None:
        """For the next flush."""
        if len(self._held) < MAX_HELD:
            self._held[record.request_id] = record
        else:
            self._tally(
                Visit(record.operation, record.tenant, record.principal, record.key_id), record.outcome
            )

    def count(self, visit: Visit, outcome: str) -> None:
        """For refusals that come in floods."""
        CALLS.outcomes.add(operation=visit.operation, outcome=outcome)
        self._tally(visit, outcome)

    def _tally(self, visit: Visit, outcome: str) -> None:
        """Past the bound, the count is kept and the caller's name is not."""
        if len(self._counts) >= MAX_HELD and (visit, outcome) not in self._counts:
            visit = Visit()
        self._counts[visit, outcome] += 1

    async def run(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self.flush()

    async def flush(self) -> None:
        # A held record keeps its id, so one whose ack was lost is not stored twice.
        if await self._send_held():
            for (visit, outcome), count in self._counts.items():
                record = visit.record(new_request_id(), outcome, count=count)
                self._held[record.request_id] = record
            self._counts.clear()
            await self._send_held()

    async def _send_held(self) -> bool:
        async def send(record: AccessRecord) -> bool:
            try:
                await record_access(self._client, record)
            except FleetmemError:
                return False
            del self._held[record.request_id]
            return True

        if all(await asyncio.gather(*map(send, list(self._held.values())))):
            return True
        logger.warning("Access records are waiting for their stream", extra={"records": len(self._held)})
        return False
