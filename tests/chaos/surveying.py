"""Looks at what a cluster holds: through the gateway, in the log, and in the indexes themselves."""

import asyncio
import re
import time
from collections import Counter
from contextlib import aclosing, asynccontextmanager

import numpy as np

from fleetmem_bus.scan import scan
from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.events.memories import Memory
from fleetmem_index.ports import Filter
from fleetmem_index.settings import IndexSettings
from fleetmem_index.stores import lexical_store, vector_store
from fleetmem_store.codec import decode
from fleetmem_store.generations import ARMS, generations_of
from fleetmem_store.jetstream import JetStreamRecords
from tests.chaos.history import Survey
from tests.support.agents import Agent
from tests.support.installation import wait_until

_CATCH_UP_SECONDS = 1200
_STALLED_SECONDS = 180
_EVERYTHING = 10**6


def catch_up(cluster):
    """Until both indexes have all of the log, and no rebuild is under way."""
    operator = Agent(cluster.url, "default", "admin", cluster.admin_key)

    def current():
        response = operator.post("index_status")
        report = response.json()
        return (
            response.is_success
            and all(
                index["position"] >= report["log_position"] and index["rebuild_position"] is None
                for index in report["indexes"]
            )
        ) or time.sleep(0.5)

    wait_until(current, _CATCH_UP_SECONDS, "the indexes to catch up")
    return operator


def survey(cluster, clients):
    found = Survey()
    found.erasing = _unfinished_erasures(clients)
    catch_up(cluster)
    for tenant in clients.agents:
        found.listed[tenant] = list(_listed(clients, tenant))
        verdict = clients.call(tenant, "verify_audit", {}, patient=True)
        found.audits[tenant] = {"ok": False, "records": 0} | verdict.result
    found.events = asyncio.run(_events(cluster))
    for server in cluster.nats_servers:
        blocks = (cluster.data / server.name).glob(f"**/streams/{subjects.LOG}/msgs/*.blk")
        found.on_disk[server.name] = {
            label.decode() for block in blocks for label in re.findall(rb"item\w+x", block.read_bytes())
        }
    return found


def rebuild(cluster, found):
    operator = catch_up(cluster)
    names, found.indexed = asyncio.run(entries(cluster))
    operator.reindex()
    catch_up(cluster)
    new_names, found.rebuilt = asyncio.run(entries(cluster))
    assert not names & new_names, "An index was not rebuilt."


def _unfinished_erasures(clients):
    """Waits for as long as they keep finishing."""
    left, deadline = [call for call in clients.calls if call.erases], time.monotonic() + _STALLED_SECONDS
    while left and time.monotonic() < deadline:
        asked = clients.call(left[0].tenant, "get_memory", {"id": left[0].arguments["id"]}, patient=True)
        if asked.result.get("status") == "erasing":
            time.sleep(0.5)
        else:
            left, deadline = left[1:], time.monotonic() + _STALLED_SECONDS
    return [call.arguments["id"] for call in left]


def _listed(clients, tenant):
    page = {"limit": 100, "include_past": True}
    while True:
        call = clients.call(tenant, "list_memories", page, patient=True)
        assert call.acknowledged, call
        yield from call.result["memories"]
        if not call.result["next_cursor"]:
            return
        page = page | {"cursor": call.result["next_cursor"]}


async def _events(cluster):
    """A successor that was never named may be recorded again. It is the naming that counts."""
    counts = Counter()
    async with cluster.nats() as client:
        pattern = subjects.aggregate(Memory.aggregate, "*", ">")
        async with aclosing(scan(Stream(client, subjects.LOG), pattern)) as records:
            async for record in records:
                stored = decode(Memory, record)
                if stored.state.status != "pending":
                    counts[stored.state.id, stored.event.verb] += 1
    return counts


@asynccontextmanager
async def serving(cluster, arm):
    """The name of the generation that serves, and its index."""
    async with cluster.nats() as client:
        generations, _ = await generations_of(JetStreamRecords(client, subjects.STATE), arm)
    name = generations.serving.name
    given = cluster.services["indexing"][0].options["env"]
    settings = IndexSettings(
        **{
            key: given.get(f"FLEETMEM_{key.upper()}")
            for key in ("qdrant_url", "qdrant_key", "opensearch_url", "index_prefix")
        },
        index_timeout=300,
    )
    store = (lexical_store if arm == "keyword" else vector_store)(settings, cluster.data)
    try:
        yield name, await store.open(name)
    finally:
        await store.close()


async def entries(cluster):
    names, held = set(), {}
    for arm in ARMS:
        async with serving(cluster, arm) as (name, index):
            if arm == "keyword":
                matches = await index.newest(Filter(None), _EVERYTHING)
            else:
                matches = await index.search(np.ones(index.dimension, np.float32), Filter(None), _EVERYTHING)
            names.add(name)
            held[arm] = {match.id: match.facts for match in matches}
    return names, held
