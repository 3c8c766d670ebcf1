"""Makes publishers; or publishes to INTAKE with the installation's own NATS user, and hears the outcomes."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from fleetmem_contracts import subjects
from tests.support.agents import unique
from tests.support.commands import fleetmem


def event(type="fleetmem.remember.v1", id=None, **data):
    return {"specversion": "1.0", "source": "tests", "id": id or unique("event"), "type": type, "data": data}


@dataclass
class Line:
    client: Any
    subject: str
    outcomes: Any

    async def send(self, message, headers=None):
        """Returns the sequence. A message is an event, or bytes."""
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        return (await self.client.jetstream().publish(self.subject, body, timeout=30, headers=headers)).seq

    async def outcome(self):
        return json.loads((await self.outcomes.next_msg(60)).data)["data"]

    async def ask(self, message, headers=None):
        sequence = await self.send(message, headers)
        while (outcome := await self.outcome())["sequence"] != sequence:
            pass
        return outcome


@asynccontextmanager
async def line_of(connecting, agent):
    """`async with line_of(fleet.nats(), agent) as line`."""
    async with connecting as client:
        outcomes = await client.subscribe(subjects.outcome(agent.tenant, agent.principal))
        await client.flush()
        yield Line(client, subjects.intake(agent.tenant, agent.principal), outcomes)


def publisher_command(local, *words, status=0):
    return json.loads(fleetmem(local.environment(), "publisher", *words, "--json", status=status).stdout)


def add(local, agent, *options):
    return publisher_command(local, "add", agent.principal, "--tenant", agent.tenant, *options)


def contents(agent, **filters):
    return [memory["content"] for memory in reversed(agent.list_memories(limit=100, **filters)["memories"])]
