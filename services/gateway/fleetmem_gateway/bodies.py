"""Reads a request's body, within its limits of size and time."""

import asyncio
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.limits import Limits


@dataclass(frozen=True)
class Bodies:
    limits: Limits
    seconds: float

    async def read(self, request: Request) -> bytes:
        self._check(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(self.seconds):
                async for chunk in request.stream():
                    self._check(len(body) + len(chunk))
                    body += chunk
        except (ClientDisconnect, TimeoutError):
            raise FleetmemError(
                "invalid",
                f"body: did not arrive whole within {self.seconds:g} s (FLEETMEM_MAX_BODY_SECONDS). Send it again.",
            ) from None
        return bytes(body)

    def _check(self, size: int) -> None:
        if size > self.limits.max_request_bytes:
            raise FleetmemError("too_large", self.limits.exceeded("max_request_bytes", "The request's body"))
