"""What is kept, as a dead letter, of an event that failed."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import JsonValue

from fleetmem_bus.intake import Raw
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.dead_letters import DeadLetter
from fleetmem_contracts.errors import Problem
from fleetmem_contracts.ids import MEMORY_ID
from fleetmem_contracts.messages import Screen, Unscreened
from fleetmem_contracts.operations.writing import MAX_SOURCES
from fleetmem_contracts.publishing import CloudEvent
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import ask_redaction
from fleetmem_store.memories import Memories

_UNPARSED_BYTES = 100_000
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_ENCODED = re.compile(r'(?<="data_base64")\s*:\s*"[^"]*')


@dataclass(frozen=True)
class DeadLetterBuilder:
    runtime: Runtime
    caller: Caller

    def is_kept(self, reason: Problem) -> bool:
        if self.caller.origin == "extracted":
            # Its other refusals are ordinary: a source was forgotten, or a fact rejected.
            return reason.code in ("invalid", "too_large", "unavailable")
        return reason.code != "unauthenticated"

    async def payload(self, raw: Raw, document: dict[str, Any] | None, reason: Problem) -> JsonValue:
        """Nothing of text that the tenant refuses, or that was derived from a memory and could outlive it."""
        if reason.code == "rejected_value" or self.caller.origin == "extracted":
            return None
        if document is not None:
            return None if await self._is_derived_from_erased(document) else await self.redacted(document)
        if len(raw.data) > _UNPARSED_BYTES or b"\0" in raw.data:
            # A secret would not be recognised if it were cut in two, or in another encoding.
            return None
        text = _ENCODED.sub(': "', raw.data.decode(errors="replace"))
        # Escapes hide a secret from the detectors, and a text from an erasure.
        text = _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)
        return await self.redacted(text.encode(errors="replace").decode())

    async def redacted(self, value: JsonValue) -> JsonValue:
        unscreened = Unscreened(fields={"event": value}, origin=self.caller.origin, use="removal")
        request = Screen(tenant=self.caller.tenant, values=[unscreened])
        [screened] = await ask_redaction(self.runtime.client, request)
        return screened.changed.get("event", value)

    async def _is_derived_from_erased(self, document: dict[str, Any]) -> bool:
        """An erasure takes the letters that name its memories, but this one comes after it."""
        data = document.get("data")
        sources = str(data.get("sources")) if isinstance(data, dict) else ""
        memories = Memories(self.runtime.store.log_for(self.caller.tenant))
        found = [
            (await memories.load(each[0])).memory for each in islice(MEMORY_ID.finditer(sources), MAX_SOURCES)
        ]
        return any(memory and memory.status == "erased" for memory in found)

    def letter(self, raw: Raw, event: CloudEvent | None, reason: Problem, payload: JsonValue) -> DeadLetter:
        data = payload.get("data") if isinstance(payload, dict) else None
        space = data.get("space") if isinstance(data, dict) else None
        # Redaction may have changed the source or the id that the key is made of.
        context = {"key_id": self.caller.key_id, "idempotency_key": event.idempotency_key if event else None}
        return DeadLetter(
            tenant=self.caller.tenant,
            service=self.runtime.service,
            principal=self.caller.principal,
            time=raw.time,
            reason=reason,
            payload=payload,
            space=space if isinstance(space, str) else self.caller.default_space,
            context={name: value for name, value in context.items() if value},
        )
