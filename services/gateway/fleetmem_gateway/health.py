"""`/healthz` and `/readyz`."""

import asyncio
from collections.abc import Awaitable

from nats.aio.client import Client
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fleetmem_bus import rpc
from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.extractions import EXPLANATIONS
from fleetmem_contracts.extraction import ModelHealth
from fleetmem_contracts.messages import Nothing
from fleetmem_gateway.problems import problem_response

_SERVICES = ("ingest", "redaction", "retrieval")
_STREAMS = (subjects.LOG, subjects.ACCESS)
_SECONDS = 2


class Health:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._probe: asyncio.Future[tuple[list[str], str | None]] | None = None

    async def alive(self, _: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def ready(self, _: Request) -> Response:
        # Anyone may ask, so those who ask together share one probe.
        if self._probe is None or self._probe.done():
            self._probe = asyncio.gather(self._not_ready(), self._extraction())
        waiting, trouble = await asyncio.shield(self._probe)
        if waiting:
            error = FleetmemError("unavailable", f"Not ready: {', '.join(waiting)}.", retry_after=1)
            return problem_response(error, not_ready=waiting)
        degraded = {"degraded": [{"stage": "extraction", "reason": trouble}]} if trouble else {}
        return JSONResponse({"status": "ready", **degraded})

    async def _extraction(self) -> str | None:
        """Writes and recalls work without it, so its trouble is reported and fails nothing."""
        try:
            health = await rpc.ask(self._client, "extraction", "health", Nothing(), ModelHealth, _SECONDS)
        except FleetmemError as error:
            return error.detail
        return EXPLANATIONS[health.trouble] if health.trouble else None

    async def _not_ready(self) -> list[str]:
        checks = {name: rpc.answers(self._client, name, _SECONDS) for name in _SERVICES}
        checks |= {name: self._has_leader(name) for name in _STREAMS}
        passed = await asyncio.gather(*map(_passes, checks.values()))
        return [name for name, ok in zip(checks, passed, strict=True) if not ok]

    async def _has_leader(self, stream: str) -> bool:
        """Raises `unavailable` where it has none."""
        await Stream(self._client, stream).head()
        return True


async def _passes(check: Awaitable[bool]) -> bool:
    try:
        return await asyncio.wait_for(check, _SECONDS)
    except (FleetmemError, TimeoutError):
        return False
