import socket

import pytest

from fleetmem import Client


@pytest.fixture
def client(agent):
    with Client(agent.url, agent.key) as client:
        yield client


@pytest.fixture
def dead_url():
    """A port that is held, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
