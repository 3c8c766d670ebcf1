import socket
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import get_args
from urllib.parse import urlsplit

import jsonschema
import pytest

from fleetmem_contracts.callers import includes
from fleetmem_contracts.fields import Role
from fleetmem_contracts.operations import registry
from tests.support.agents import http
from tests.support.installation import wait_until


def post(agent, body, operation="remember"):
    return http().post(f"{agent.url}/v1/{operation}", content=body, headers=agent.headers)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def test_no_operation_answers_without_a_key(fleet):
    for name in registry():
        response = http().post(f"{fleet.url}/v1/{name}", json={})
        assert (response.status_code, response.json()["code"]) == (401, "unauthenticated"), name
        assert response.headers["www-authenticate"].startswith("Bearer ")


def test_a_key_works_only_whole_and_in_its_own_tenant(fleet, agent):
    other = fleet.agent()
    last = "0" if agent.key[-1] != "0" else "1"
    for key in (
        agent.key[:-1] + last,
        agent.key[:-1],
        agent.key.replace(agent.tenant, other.tenant),
        "x.y.z",
    ):
        assert replace(agent, key=key).refused("whoami")["status"] == 401


def test_a_revocation_holds_from_the_next_call(fleet, agent):
    agent.whoami()
    fleet.agent(agent.tenant, role="admin").revoke_key(key_id=agent.key_id)
    assert "revoked" in agent.refused("whoami")["detail"]


def test_a_key_stops_at_its_expiry(fleet):
    admin = fleet.agent(role="admin")

    def short_lived():
        expiry = datetime.now(UTC) + timedelta(seconds=0.5)
        made = admin.post("create_key", principal="brief", role="reader", expires_at=expiry.isoformat())
        return made.is_success and (replace(admin, key=made.json()["key"]), expiry)

    agent, expiry = wait_until(short_lived)
    wait_until(lambda: agent.post("whoami").status_code == 401)
    assert datetime.now(UTC) >= expiry


@pytest.mark.parametrize("role", get_args(Role))
def test_a_role_reaches_exactly_the_operations_that_it_includes(fleet, role):
    agent = fleet.agent(role=role)
    for name, operation in registry().items():
        # The unknown argument stops an allowed call before it does anything.
        expected = "invalid" if includes(role, operation.role) else "forbidden"
        assert agent.refused(name, unheard_of=1)["code"] == expected, name


def test_an_error_is_a_problem_that_names_the_field(agent):
    response = agent.post("recall", query="x", limit=0)
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["code"]) == (422, "invalid")
    assert problem["detail"].startswith("limit:")


@pytest.mark.parametrize(
    ("arguments", "setting"),
    [
        ({"content": "x" * 100_001}, "MAX_CONTENT_CHARACTERS"),
        ({"space": "s" * 201}, "MAX_NAME_CHARACTERS"),
        ({"tags": [f"t{number}" for number in range(65)]}, "MAX_TAGS"),
        ({"metadata": {"a": "x" * 16_384}}, "MAX_METADATA_BYTES"),
        ({"metadata": nested(9)}, "MAX_METADATA_DEPTH"),
    ],
)
def test_a_write_past_a_limit_names_it_and_stores_nothing(agent, arguments, setting):
    problem = agent.refused("remember", **{"content": "Too much.", **arguments})
    assert (problem["status"], problem["code"]) == (413, "too_large")
    assert f"FLEETMEM_{setting}" in problem["detail"]
    assert agent.list_memories()["memories"] == []


def test_a_write_at_its_limits_is_stored(agent):
    tags = [f"t{number}" for number in range(64)]
    stored = agent.remember(content="Just enough.", space="s" * 200, tags=tags, metadata=nested(8))
    assert agent.get_memory(id=stored["id"])["metadata"] == nested(8)


@pytest.mark.parametrize(
    ("operation", "arguments", "setting"),
    [
        ("recall", {"query": "x" * 10_001}, "MAX_QUERY_CHARACTERS"),
        ("recall", {"query": "x", "spaces": [f"s{number}" for number in range(33)]}, "MAX_SPACES"),
        ("remember_many", {"items": [{"content": "x"}] * 501}, "MAX_BATCH_ITEMS"),
    ],
)
def test_other_calls_past_a_limit_name_it(agent, operation, arguments, setting):
    assert f"FLEETMEM_{setting}" in agent.refused(operation, **arguments)["detail"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_body_past_8_mb_is_refused_whether_or_not_its_length_is_declared(agent, declared):
    chunks = [b" " * 2**20] * 9
    response = post(agent, b"".join(chunks) if declared else iter(chunks))
    assert response.status_code == 413
    assert "FLEETMEM_MAX_REQUEST_BYTES" in response.json()["detail"]


def test_headers_that_do_not_end_are_cut_off(fleet):
    address = urlsplit(fleet.url)
    with socket.create_connection((address.hostname, address.port), timeout=30) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Long: " + b"x" * 65_500)
        assert b"past the limit of 64 KB" in connection.makefile("rb").read()


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b'{"content": "plumbago', "invalid"),
        (b'["plumbago"]', "invalid"),
        (b'{"content": "plumbago \xff"}', "invalid"),
        (b'{"content": "plumbago \\ud800"}', "invalid"),
        (b'{"content": "plumbago", "importance": NaN}', "invalid"),
        (b'{"content": "plumbago", "metadata": {"n": 1e999}}', "invalid"),
        (b'{"content": "plumbago", "metadata": {"n": ' + b"9" * 5_000 + b"}}", "invalid"),
        (b'{"content": "x", "plumbago-4471": 1}', "invalid"),
        (b'{"content": "plumbago", "metadata": ' + b"[" * 100_000, "too_large"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_an_unreadable_body_is_refused_without_being_quoted(agent, body, code):
    response = post(agent, body)
    assert response.json()["code"] == code
    assert "plumbago" not in response.text


def test_a_body_may_be_empty_or_begin_with_a_byte_order_mark(agent):
    assert post(agent, b"", "whoami").json()["principal"] == agent.principal
    assert post(agent, b'\xef\xbb\xbf{"content": "Saved by Notepad."}\r\n').json()["status"] == "stored"


def test_a_wrong_path_or_method_is_a_problem_too(agent):
    assert agent.refused("remembre")["code"] == "not_found"
    assert http().get(f"{agent.url}/nowhere").json()["code"] == "not_found"
    response = http().get(f"{agent.url}/v1/recall")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


def test_the_served_openapi_describes_real_answers(agent):
    document = http().get(f"{agent.url}/openapi.json").json()
    assert set(document["paths"]) >= {f"/v1/{name}" for name in registry()}
    for name, arguments in (("remember", {"content": "Described."}), ("recall", {"query": "described"})):
        answer = document["paths"][f"/v1/{name}"]["post"]["responses"]["200"]
        jsonschema.validate(agent.call(name, **arguments), answer["content"]["application/json"]["schema"])
    problem = document["components"]["responses"]["Problem"]["content"]["application/problem+json"]
    jsonschema.validate(agent.refused("recall"), problem["schema"])


def test_the_docs_page_lists_every_operation(fleet):
    page = http().get(f"{fleet.url}/docs").text
    assert [name for name in registry() if f'<section id="{name}">' not in page] == []
