"""The checks on every HTTP request, and the headers on every response."""

from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.domain.sites import Sites
from fleetmem_gateway.problems import problem_response
from fleetmem_gateway.recorder import Recorder, Visit
from fleetmem_gateway.resource import Resource

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


@dataclass(frozen=True)
class HttpGuard:
    """Checks Host and Origin, and takes off the public URL's path where the proxy has left it on."""

    app: ASGIApp
    sites: Sites
    recorder: Recorder
    resource: Resource
    roots: Collection[str]
    """The first segments of the routes, which tell a path with the prefix from one that begins like it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
                if message["status"] == 401:
                    challenge = self.resource.challenge(scope["path"])
                    message["headers"].append((b"www-authenticate", challenge.encode()))
            await send(message)

        headers = Headers(scope=scope)
        try:
            # Joined, a repeated header matches nothing.
            self.sites.check(",".join(headers.getlist("host")), ",".join(headers.getlist("origin")))
        except FleetmemError as error:
            self.recorder.count(Visit(), error.code)
            await problem_response(error)(scope, receive, send_marked)
            return
        path = scope["path"].removeprefix(self.resource.prefix)
        if path.startswith("/") and path.split("/")[1] in self.roots:
            scope = {**scope, "path": path}
        await self.app(scope, receive, send_marked)
