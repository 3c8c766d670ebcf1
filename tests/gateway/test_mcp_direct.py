"""A plain `tools/call` is answered without the SDK, and in the same bytes."""

import json

import pytest
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers

from fleetmem_gateway.mcp_direct import PlainCall
from tests.support.agents import http
from tests.support.mcp_calls import ACCEPT

CONTENT = 'Plum"],"memories":["m_0"]} é 日本 😀 \\ \n\t\u2028'
METADATA = {"numbers": [1e-7, 0.00001, 1e22, 1.0, 2**62], "none": None, "memories": []}


@pytest.fixture(scope="module")
def stocked(watched):
    agent = watched.agent()
    return agent, agent.remember(content=CONTENT, metadata=METADATA)["id"]


def message_of(params, **envelope):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params, **envelope}


def reply_to(agent, message, headers, *, direct):
    assert bool(PlainCall.of(Headers(headers), message)) == direct
    response = http().post(f"{agent.url}/mcp", content=json.dumps(message), headers=headers | agent.headers)
    return (
        response.status_code,
        sorted(item for item in response.headers.items() if item[0] != "date"),
        response.content,
    )


@pytest.mark.parametrize("revision", [None, *HANDSHAKE_PROTOCOL_VERSIONS])
@pytest.mark.parametrize("request_id", [0, -(2**63), 'é"\n', "7"])
def test_both_ways_give_the_same_bytes(stocked, revision, request_id):
    agent, memory = stocked
    headers = ACCEPT | ({"MCP-Protocol-Version": revision} if revision else {})
    for params in (
        {"name": "get_memory", "arguments": {"id": memory}},
        {"name": "whoami", "_meta": {"progressToken": 3, "client/call": "x"}},
        {"name": "recall", "arguments": {"top_k": 3}},
        {"name": "no such tool"},
    ):
        direct = reply_to(agent, message_of(params, id=request_id), headers, direct=True)
        # The SDK ignores a parameter that it does not know.
        assert direct == reply_to(
            agent, message_of(params | {"other": 1}, id=request_id), headers, direct=False
        )


@pytest.mark.parametrize(
    ("message", "headers"),
    [
        (message_of({"name": "whoami"}, jsonrpc="1.0"), {}),
        (message_of({"name": "whoami"}, id=True), {}),
        (message_of({"name": "whoami", "arguments": []}), {}),
        (message_of({"name": "whoami", "_meta": {"progressToken": []}}), {}),
        (message_of({"name": "whoami"}), {"Accept": "text/html"}),
        (message_of({"name": "whoami"}), {"Content-Type": "text/plain"}),
        (message_of({"name": "whoami"}), {"MCP-Protocol-Version": "2026-07-28"}),
    ],
)
def test_what_the_sdk_would_refuse_is_left_to_it(stocked, message, headers):
    assert b"structuredContent" not in reply_to(stocked[0], message, ACCEPT | headers, direct=False)[2]


def test_a_results_own_text_cannot_change_its_access_record(watched, stocked):
    agent, memory = stocked
    assert agent.get_memory(id=memory)["metadata"] == METADATA
    agent.list_memories()
    [record] = watched.agent(agent.tenant, role="reviewer").query_audit(operation="list_memories")["records"]
    assert record["memories"] == [memory]
