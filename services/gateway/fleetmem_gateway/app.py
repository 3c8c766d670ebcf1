"""Wires the gateway."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.bodies import Bodies
from fleetmem_gateway.domain.sites import Sites, origin_of
from fleetmem_gateway.door import Door
from fleetmem_gateway.edge import Edge
from fleetmem_gateway.gauges import watch_streams
from fleetmem_gateway.health import Health
from fleetmem_gateway.mcp_endpoint import McpEndpoint
from fleetmem_gateway.pages import Pages
from fleetmem_gateway.problems import problem_response
from fleetmem_gateway.recorder import Recorder
from fleetmem_gateway.rest import Rest
from fleetmem_gateway.settings import GatewaySettings
from fleetmem_runtime.listener import listening
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.settings import load

_LAST_FLUSH_SECONDS = 3


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    settings = load(GatewaySettings)
    recorder = Recorder(Stream(runtime.client, subjects.ACCESS))
    door = Door(runtime, recorder, settings.max_calls_in_flight)
    bodies = Bodies(runtime.limits, settings.max_body_seconds)
    mcp, health = McpEndpoint(door, bodies), Health(runtime.client)
    pages = Pages(runtime.limits, str(settings.public_url).rstrip("/") if settings.public_url else None)
    routes = [
        Route("/mcp", mcp),
        Route("/mcp/", mcp),
        Route("/v1/{name}", Rest(door, bodies).call, methods=["POST"]),
        Route("/healthz", health.alive),
        Route("/readyz", health.ready),
        Route("/openapi.json", pages.openapi),
        Route("/docs", pages.docs),
    ]
    app = _application(routes, settings, recorder)
    watching = [watch_streams(runtime.client)] if runtime.settings.metrics_port else []
    try:
        async with (
            runtime.background(recorder.run(), *watching),
            mcp.running(),
            listening(app, settings.host, settings.port, "FLEETMEM_HOST or FLEETMEM_PORT"),
        ):
            yield
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(recorder.flush(), _LAST_FLUSH_SECONDS)


def _application(routes: list[Route], settings: GatewaySettings, recorder: Recorder) -> ASGIApp:
    app = FastAPI(
        routes=list(routes),
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_route},
    )
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin_of(url) for url in settings.allowed_origins],
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "WWW-Authenticate"],
        )
    sites = Sites([settings.host, *settings.allowed_hosts], settings.allowed_origins, settings.public_url)
    prefix = (settings.public_url.path or "").rstrip("/") if settings.public_url else ""
    return Edge(app, sites, recorder, prefix, roots={route.path.split("/")[1] for route in routes})


async def _no_route(_: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        return problem_response(FleetmemError("not_found", "Nothing is at that path. See /docs."))
    response = problem_response(
        FleetmemError("invalid", "Use the method in the Allow header."), error.status_code
    )
    response.headers.update(error.headers or {})
    return response
