"""Creating the streams on a cluster whose leader has not yet heard from every server."""

import json
from types import SimpleNamespace

import pytest

from fleetmem_bus import topology
from fleetmem_contracts.errors import FleetmemError

NO_PEERS = {"error": {"code": 400, "err_code": 10005, "description": "no suitable peers for placement"}}


class Starting:
    """Refuses its first requests, as such a leader does."""

    def __init__(self, refusals):
        self.refusals = refusals
        self.created = []

    async def request(self, _subject, data, **_options):
        self.refusals -= 1
        if self.refusals >= 0:
            return SimpleNamespace(data=json.dumps(NO_PEERS))
        self.created.append(json.loads(data)["name"])
        return SimpleNamespace(data="{}")


@pytest.fixture(autouse=True)
def three_attempts_at_once(monkeypatch):
    monkeypatch.setattr(topology, "_NO_PEERS_PAUSES", (0, 0, 0))


async def test_setting_up_waits_for_a_server_that_is_late():
    cluster = Starting(refusals=2)
    await topology.create_streams(cluster, 3)
    assert cluster.created == list(topology.STREAMS)


async def test_a_server_that_never_comes_is_named_as_the_cause():
    with pytest.raises(FleetmemError, match="no suitable peers"):
        await topology.create_streams(Starting(refusals=3), 3)
