"""A call takes one barrier, after its whole request has arrived."""

import json
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.hashing import Hasher
from fleetmem_gateway.admission import Admission
from fleetmem_store.store import Store

NEW_KEY = {"principal": "latecomer", "role": "admin"}
BODIES = {
    "/v1/create_key": NEW_KEY,
    "/mcp": {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "create_key", "arguments": NEW_KEY},
    },
    "/v1/events": {
        "specversion": "1.0",
        "id": "1",
        "source": "test",
        "type": "fleetmem.remember.v1",
        "data": {"content": "Late."},
    },
}


@contextmanager
def admitted(agent, path, document):
    """Yields once the gateway has checked the key. What it yields sends the body, and returns the status."""
    address, body = urlsplit(agent.url), json.dumps(document).encode()
    kind = "cloudevents+json" if path == "/v1/events" else "json"
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {agent.key}\r\nAccept: */*\r\n"
        f"Content-Type: application/{kind}\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection((address.hostname, address.port), 30) as sock, sock.makefile("rb") as reply:
        sock.sendall(head.encode())
        assert (reply.readline(), reply.readline()) == (b"HTTP/1.1 100 Continue\r\n", b"\r\n")

        def finish():
            sock.sendall(body)
            return int(reply.readline().split()[1])

        yield finish


@pytest.mark.parametrize("path", BODIES)
def test_a_key_that_is_revoked_before_the_body_arrives_is_refused(watched, path):
    owner = watched.agent(role="admin")
    agent = watched.agent(owner.tenant, role="admin")
    with admitted(agent, path, BODIES[path]) as finish:
        owner.revoke_key(key_id=agent.key_id)
        assert finish() == 401
    assert "latecomer" not in json.dumps(owner.list_keys())
    records = owner.query_audit(principal=agent.principal)["records"]
    assert [record["outcome"] for record in records] == ["unauthenticated"]


@pytest.mark.parametrize("path", BODIES)
def test_a_late_body_is_served_while_its_key_works(watched, path):
    with admitted(watched.agent(role="admin"), path, BODIES[path]) as finish:
        assert finish() == 200


async def test_the_service_is_given_a_barrier_past_what_was_written_before_the_body(watched):
    agent = watched.agent()
    async with watched.nats() as client:
        asked = await client.subscribe(subjects.rpc("retrieval", "list_memories"))
        await client.flush()
        with admitted(agent, "/v1/list_memories", {}) as finish:
            agent.remember(content="Written meanwhile.")
            head = await Stream(client, subjects.LOG).head()
            assert finish() == 200
        assert json.loads((await asked.next_msg(10)).data)["barrier"] >= head


async def test_a_call_asks_for_one_barrier(watched):
    agent = watched.agent()
    stored = agent.remember(content="Read often.")
    async with watched.nats() as client:
        asked = await client.subscribe(f"$JS.API.STREAM.INFO.{subjects.LOG}")
        await client.flush()
        for _ in range(40):
            agent.get_memory(id=stored["id"])
        await client.flush()
        # Background jobs ask now and then too.
        assert 40 <= asked.pending_msgs < 70


async def test_each_further_call_of_an_admission_is_past_the_writes_before_it(watched):
    agent = watched.agent()
    caller = Caller(tenant=agent.tenant, principal=agent.principal, role="writer", key_id=agent.key_id)
    async with watched.nats() as client:
        log = Stream(client, subjects.LOG)
        admission = Admission(
            caller, Store.on_nats(client, Hasher("0" * 64), 2**20), first := await log.head()
        )
        assert await admission.take_barrier() == first
        agent.remember(content="Written by the first call.")
        assert await admission.take_barrier() > first
