"""Does real damage behind the history's back, one kind for each rule, to show that the checker can fail."""

import asyncio

from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_index.ports import Removal
from tests.chaos import surveying


def plant(cluster, clients):
    """Returns a survey of the damaged cluster."""
    (tenant, agent), (other, others_agent), *_ = clients.agents.items()

    def remembered(label, **more):
        arguments = {"content": f"{label} was planted", "idempotency_key": label, **more}
        return clients.call(tenant, "remember", arguments, patient=True)

    deleted, unindexed, revived = (
        remembered(label).result["id"] for label in ("deleted", "unindexed", "revived")
    )
    turn = remembered("doubled", kind="message", session="chaos", speaker="user")
    clients.call(tenant, "forget", {"id": revived, "confirm": True}, patient=True)
    # A retraction passes for an erasure.
    kept = clients.call(
        tenant, "forget", {"id": remembered("itemkeptx").result["id"], "confirm": True}, patient=True
    )
    kept.arguments["mode"] = "erase"
    surveying.catch_up(cluster)
    agent.verify_audit()
    _, indexed = asyncio.run(surveying.entries(cluster))

    # A retry that drops its key, and one that changes its text.
    agent.remember(**turn.arguments | {"idempotency_key": None})
    clients.call(tenant, "remember", turn.arguments | {"content": "changed"}, patient=True)
    agent.restore(id=revived)
    asyncio.run(_tamper(cluster, subjects.memory(tenant, deleted), unindexed))
    surveying.catch_up(cluster)
    clients.call(tenant, "recall", {"query": "unindexed", "mode": "keyword"}, patient=True)
    # One tenant's call is answered with another's rights.
    clients.agents[other] = agent
    clients.call(other, "get_memory", {"id": turn.result["id"]}, patient=True)
    clients.agents[other] = others_agent

    found = surveying.survey(cluster, clients)
    found.indexed, (_, found.rebuilt) = indexed, asyncio.run(surveying.entries(cluster))
    return found


async def _tamper(cluster, subject, unindexed):
    async with cluster.nats() as client:
        log = Stream(client, subjects.LOG)
        record = await log.last(subject)
        await log.erase(record.seq)
    async with surveying.serving(cluster, "keyword") as (_, index):
        await index.remove([Removal(unindexed, 2**53)])
