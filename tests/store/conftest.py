import json

import pytest

from fleetmem_store.in_memory import InMemoryRecords
from fleetmem_store.jetstream import JetStreamRecords
from tests.support.agents import unique


@pytest.fixture(params=["in memory", "JetStream"])
async def records(request):
    """An empty log whose subjects begin with its name, and hold five messages each at most."""
    name = unique("test")
    if request.param == "in memory":
        yield InMemoryRecords(name, most_per_subject=5)
        return
    async with request.getfixturevalue("fleet").nats() as client:
        stream = JetStreamRecords(client, name)
        limits = {"max_msgs_per_subject": 5, "discard": "new", "discard_new_per_subject": True}
        config = json.dumps({"name": name, "subjects": [f"{name}.>"], **limits}).encode()
        await stream.request(f"$JS.API.STREAM.CREATE.{name}", config)
        yield stream
        await stream.request(f"$JS.API.STREAM.DELETE.{name}", b"")
