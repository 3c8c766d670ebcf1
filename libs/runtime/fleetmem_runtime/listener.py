"""uvicorn, inside the running loop."""

import asyncio
import logging
import os
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.connections import IDLE_SECONDS, Connection, Connections

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 15
_BACKLOG = 2_048
_ACCEPT_PAUSE_SECONDS = 1


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the runtime."""
        yield


@asynccontextmanager
async def listening(
    app: ASGIApp,
    host: str,
    port: int,
    settings: str,
    connections: Connections | None = None,
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[None]:
    """On leaving, takes no more requests and finishes those in hand. `settings` names where the address is set."""
    server = _Server(
        uvicorn.Config(
            app,
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
    )
    server.config.load()
    among = connections or Connections()
    connect = partial(
        Connection, among=among, config=server.config, server_state=server.server_state, app_state={}
    )
    with _bound(host, port, settings) as listener:
        serving = asyncio.create_task(server.serve(sockets=[]))
        accepting = asyncio.create_task(_accept(listener, connect, tls))
        try:
            yield
        finally:
            accepting.cancel()
            await asyncio.wait([accepting])
            listener.close()
            server.should_exit = True
            await serving


async def _accept(
    listener: socket.socket, connect: Callable[[socket.socket], Connection], tls: ssl.SSLContext | None
) -> None:
    """In uvicorn's place, which hears of a connection only after its TLS handshake. Cancelling ends the handshakes."""
    loop = asyncio.get_running_loop()
    opening: set[asyncio.Task[None]] = set()
    try:
        while True:
            try:
                accepted, _ = await loop.sock_accept(listener)
            except ConnectionAbortedError:
                continue
            except OSError as error:
                logger.warning("Cannot accept a connection", extra={"cause": error.strerror})
                await asyncio.sleep(_ACCEPT_PAUSE_SECONDS)
                continue
            opening.add(task := loop.create_task(connect(accepted).open(tls)))
            task.add_done_callback(opening.discard)
    finally:
        for task in opening:
            task.cancel()


def _bound(host: str, port: int, settings: str) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_BACKLOG
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise FleetmemError(
            "unavailable",
            f"Cannot listen on {host} port {port}: {cause}. Set {settings}.",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener
