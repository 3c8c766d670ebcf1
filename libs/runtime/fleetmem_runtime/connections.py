"""HTTP connections: their deadlines, and which one goes when there are too many."""

import asyncio
import resource
import socket
import ssl
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

OWNER = "fleetmem.owner"
"""The key in a request's `state` under which the application says whose it is."""
IDLE_SECONDS = 75
"""Longer than proxies and clients keep an idle connection, so that none reuses one as it closes."""
_MAX_HEAD_BYTES = 65_536
_OTHER_FILES = 1_024


def allow_open_files(connections: int) -> int:
    """Raises the soft limit of open files. Returns how many of the connections the hard limit has room for."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = connections + _OTHER_FILES
    if hard != resource.RLIM_INFINITY:
        files = min(files, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(connections, max(files - _OTHER_FILES, files * 3 // 4))


@dataclass
class Connections:
    """Past the limit, whoever has the most loses the one that has been unused longest. Strangers count as one."""

    limit: int = 256
    head_seconds: float = 10
    _owners: dict["Connection", object] = field(default_factory=dict)
    _owned: defaultdict[object, dict["Connection", None]] = field(default_factory=lambda: defaultdict(dict))

    def note(self, connection: "Connection", owner: object) -> None:
        self.forget(connection)
        self._owners[connection] = owner
        self._owned[owner][connection] = None

    def forget(self, connection: "Connection") -> None:
        if connection in self._owners:
            owner = self._owners.pop(connection)
            del self._owned[owner][connection]
            if not self._owned[owner]:
                del self._owned[owner]

    def admit(self, connection: "Connection") -> bool:
        """False if there is no room, and none to close."""
        if len(self._owners) >= self.limit:
            groups = sorted(self._owned.values(), key=len, reverse=True)
            spare = next((each for group in groups for each in group if not each.is_serving), None)
            if spare is None:
                return False
            self.forget(spare)
            spare.abort()
        self.note(connection, None)
        return True


class Connection(HttpToolsProtocol):
    """Bounds a request's line and headers in size and time. Between requests, a deadline is always running."""

    def __init__(self, accepted: socket.socket, among: Connections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._socket = accepted
        self._among = among
        self._head_bytes: int | None = None
        self._deadline: asyncio.TimerHandle | None = None

    @property
    def is_serving(self) -> bool:
        """Whether it has a request in hand whose sender is known."""
        return self._is_busy and OWNER in self.cycle.scope["state"]

    @property
    def _is_busy(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    async def open(self, tls: ssl.SSLContext | None) -> None:
        """It counts, and its first deadline runs, from before the TLS handshake."""
        if not self._among.admit(self):
            self._socket.close()
            return
        self._close_in(self._among.head_seconds)
        with suppress(OSError):
            await self.loop.connect_accepted_socket(lambda: self, self._socket, ssl=tls)
        if not self.transport:
            self._release()

    def abort(self) -> None:
        if self.transport:
            self.transport.abort()
        else:
            # There is no transport until the handshake ends, which this makes it do.
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def connection_lost(self, exc: Exception | None) -> None:
        self._release()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        super().shutdown()
        # Closing TLS waits for the peer's answer, which a client with an idle connection does not give.
        if self.scheme == "https" and not self._is_busy and not self.flow.write_paused:
            self.transport.abort()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0
        if self.cycle is not None:
            self._close_in(self._among.head_seconds)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        self._among.note(self, self.cycle.scope["state"].get(OWNER))
        self._close_in(IDLE_SECONDS)
        super().on_response_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES:
                self.send_400_response("The request's headers are past the limit of 64 KB.")

    def _release(self) -> None:
        self._among.forget(self)
        if self._deadline:
            self._deadline.cancel()

    def _close_in(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(seconds, self._expire)

    def _expire(self) -> None:
        # A plain close would wait for a peer that does not read its answer.
        if not self._is_busy or self.flow.write_paused:
            self.abort()
        else:
            self._close_in(IDLE_SECONDS)
