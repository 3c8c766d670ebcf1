"""An HTTP proxy on loopback that notes when each request was with the server behind it."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from tests.support.installation import free_port

_MAX_BODY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class TimingProxy:
    url: str
    waits: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each request."""

    def busy_millis(self) -> float:
        """How long at least one request was with the server."""
        total = reached = 0.0
        for start, end in sorted(self.waits):
            total += max(end - max(start, reached), 0)
            reached = max(reached, end)
        return total * 1000


@asynccontextmanager
async def timing_proxy(server: str) -> AsyncIterator[TimingProxy]:
    port = free_port()
    proxy = TimingProxy(f"http://127.0.0.1:{port}")

    async def forward(request: web.Request) -> web.Response:
        body, start = await request.read(), time.perf_counter()
        headers = {"Content-Type": request.content_type}
        try:
            async with http.request(
                request.method, request.rel_url, data=body or None, headers=headers
            ) as reply:
                answer = await reply.read()
        except aiohttp.ClientError:
            return web.Response(status=503)
        proxy.waits.append((start, time.perf_counter()))
        return web.Response(status=reply.status, body=answer, content_type=reply.content_type)

    application = web.Application(client_max_size=_MAX_BODY_BYTES)
    application.router.add_route("*", "/{path:.*}", forward)
    runner = web.AppRunner(application)
    async with aiohttp.ClientSession(server, skip_auto_headers=["Accept-Encoding"]) as http:
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
            yield proxy
        finally:
            await runner.cleanup()
