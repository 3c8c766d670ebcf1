"""INTAKE, where events wait for ingest, raw; and the subjects on which their outcomes go back."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import nats.errors
from nats.aio.client import Client

from fleetmem_bus.streams import Record, Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.publishing import STRUCTURED, Outcome, OutcomeEvent
from fleetmem_telemetry.tracing import carrier

EXTRACTED = "extracted"
"""The last token of extraction's subjects, where a publisher's has the id of its key."""
_HEADER = re.compile(r"\r\n([!-9;-~]+):([^\r\n]*)")


@dataclass(frozen=True, slots=True)
class Raw(Record):
    headers: dict[str, str]
    """Their names are in lower case."""
    time: datetime


class Intake:
    def __init__(self, client: Client) -> None:
        self.stream = Stream(client, subjects.INTAKE)

    async def oldest(self, subject: str) -> Raw | None:
        message = await self.stream.stored({"seq": 1, "next_by_subj": subject})
        if message is None:
            return None
        block = base64.b64decode(message.get("hdrs", "")).decode(errors="replace")
        return Raw(
            message["seq"],
            message["subject"],
            base64.b64decode(message.get("data", "")),
            {name.lower(): value.strip() for name, value in _HEADER.findall(block)},
            datetime.fromisoformat(message["time"]),
        )

    async def submit_extracted(
        self, tenant: str, principal: str, event_type: str, event_id: str, arguments: dict[str, Any]
    ) -> int:
        """Queues a command of `principal`, as a writer. Those of one principal take effect in order, and
        those with one `event_id` once. Returns the sequence that its outcome will name."""
        event = {"specversion": "1.0", "source": "fleetmem/extraction", "id": event_id, "type": event_type}
        body = json.dumps({**event, "data": arguments}, ensure_ascii=False).encode()
        subject = subjects.intake(tenant, principal, EXTRACTED)
        return int((await self.stream.request(subject, body, headers=carrier()))["seq"])

    async def announce(self, tenant: str, principal: str, request_id: str, outcome: Outcome) -> None:
        """To whoever listens now. Nothing is stored."""
        event = OutcomeEvent(id=request_id, time=datetime.now(UTC), data=outcome)
        with suppress(nats.errors.Error):
            await self.stream.client.publish(
                subjects.outcome(tenant, principal),
                event.model_dump_json().encode(),
                headers={**carrier(), "content-type": STRUCTURED},
            )
