"""Wires the redaction service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fleetmem_bus import rpc
from fleetmem_contracts.messages import Screen, Screened, ScreenedValue
from fleetmem_redaction.domain.secrets import find_secrets
from fleetmem_redaction.domain.values import redact_value
from fleetmem_runtime.runtime import Runtime

_INLINE_BYTES = 8_000


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    async def screen(data: bytes) -> Screened:
        return _screen(data) if len(data) < _INLINE_BYTES else await asyncio.to_thread(_screen, data)

    async with rpc.answering(runtime.client, runtime.tracing, runtime.service, {"screen": screen}):
        yield


def _screen(data: bytes) -> Screened:
    results = (redact_value(value, find_secrets) for value in Screen.model_validate_json(data).values)
    return Screened(
        values=[
            ScreenedValue.model_validate({"value": value, "redactions": found}) for value, found in results
        ]
    )
