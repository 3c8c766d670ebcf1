"""A gateway whose interactive calls are all waiting for a service."""

import asyncio
import json

import httpx

from fleetmem_contracts import subjects
from fleetmem_gateway.domain.overload import AT_REST
from tests.support.installation import wait_until
from tests.support.mcp_calls import send
from tests.support.stalling import stopped


async def test_past_the_limit_calls_are_refused_and_counted_while_bulk_work_goes_on(watched, start_gateway):
    agent = start_gateway(max_requests_per_second=10_000).serving(watched.agent(role="reviewer"))
    limits = httpx.Limits(max_connections=None)
    async with (
        watched.nats() as client,
        httpx.AsyncClient(headers=agent.headers, timeout=60, limits=limits, trust_env=False) as connection,
    ):
        asked = await client.subscribe(subjects.rpc("retrieval", "recall"))
        await client.flush()
        with stopped(watched.pids()["retrieval"]):
            body = json.dumps({"query": "anything", "mode": "keyword"})
            waiting = asyncio.gather(
                *(connection.post(f"{agent.url}/v1/recall", content=body) for _ in range(AT_REST))
            )
            for _ in range(AT_REST):
                await asked.next_msg(20)
            refused = [
                agent.post("remember", content="Refused."),
                send(agent, "tools/call", {"name": "remember", "arguments": {"content": "Refused."}}),
            ]
            agent.remember_many(items=[{"content": "Stored."}])
        assert {response.status_code for response in await waiting} == {200}
    for response in refused:
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
        assert "A retry is safe" in response.text
    assert [memory["content"] for memory in agent.list_memories()["memories"]] == ["Stored."]

    def counted():
        records = agent.query_audit(operation="remember")["records"]
        return sum(record["count"] for record in records if record["outcome"] == "unavailable")

    wait_until(lambda: counted() == 2)
