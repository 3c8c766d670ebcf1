"""A TLS listener of the test's own, on the event loop that the services use."""

import asyncio
import ssl
from contextlib import ExitStack, closing
from http.client import HTTPSConnection

import pytest
import uvloop
from starlette.responses import PlainTextResponse

from fleetmem_runtime.connections import OWNER, Connections
from fleetmem_runtime.listener import listening
from tests.support.installation import free_port, wait_until
from tests.support.sockets import connect, heard
from tests.support.tls import AUTHORITY

LIMIT = 8
HALF_A_HELLO = b"\x16\x03\x01\x02\x00\x01"


async def app(scope, receive, send):
    scope["state"][OWNER] = "a tenant"
    await PlainTextResponse("ok")(scope, receive, send)


class Clients:
    def __init__(self, stack):
        self.port, self._stack = free_port(), stack

    def against(self, connections, act, then=lambda _: None):
        """Runs `act` while a listener serves, and `then` with its result once the listener has stopped."""
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        AUTHORITY.issue_cert("127.0.0.1").configure_cert(tls)

        async def serve():
            async with listening(app, "127.0.0.1", self.port, "nothing", connections, tls):
                result = await asyncio.to_thread(act)
            await asyncio.to_thread(then, result)

        uvloop.run(serve())

    def sending(self, sent):
        return self._stack.enter_context(connect(f"https://127.0.0.1:{self.port}", sent))

    def served(self, client=None):
        if client is None:
            trusting = ssl.create_default_context(cadata=AUTHORITY.cert_pem.bytes().decode())
            client = HTTPSConnection("127.0.0.1", self.port, timeout=30, context=trusting)
            self._stack.enter_context(closing(client))
        client.request("GET", "/")
        assert client.getresponse().read() == b"ok"
        return client


@pytest.fixture
def clients():
    with ExitStack() as stack:
        yield Clients(stack)


def test_unfinished_handshakes_count_and_the_oldest_make_room(clients):
    def act():
        known = clients.served()
        stalled = [clients.sending(HALF_A_HELLO * (number % 2)) for number in range(3 * LIMIT)]
        clients.served()
        clients.served(known)
        wait_until(lambda: set(heard(stalled)) == set(stalled[: -(LIMIT - 2)]), 10)

    clients.against(Connections(LIMIT, head_seconds=50), act)


def test_an_unfinished_handshake_has_the_deadline_of_headers(clients):
    def act():
        stalled = [clients.sending(sent) for sent in (b"", HALF_A_HELLO)]
        wait_until(lambda: len(heard(stalled)) == 2, 10)

    clients.against(Connections(LIMIT, head_seconds=0.2), act)


def test_a_failed_handshake_gives_its_place_back_and_logs_no_error(clients, caplog):
    def act():
        waiting = clients.sending(b"")
        for _ in range(2 * LIMIT):
            failed = clients.sending(b"GET / HTTP/1.1\r\n\r\n")
            wait_until(lambda failed=failed: heard([failed]), 10)
        clients.served()
        assert not heard([waiting])

    clients.against(Connections(LIMIT, head_seconds=50), act)
    assert not [each for each in caplog.records if each.levelname in ("WARNING", "ERROR")]


def test_stopping_closes_unfinished_handshakes(clients):
    def act():
        stalled = clients.sending(HALF_A_HELLO)
        clients.served()
        return stalled

    clients.against(
        Connections(LIMIT, head_seconds=50), act, lambda stalled: wait_until(lambda: heard([stalled]), 10)
    )
