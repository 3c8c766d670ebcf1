import os
import secrets
from contextlib import ExitStack

import pytest

from fleetmem_index.settings import IndexSettings
from tests.support.servers.opensearch import opensearch
from tests.support.servers.qdrant import qdrant


@pytest.fixture(scope="session")
def index_servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexes")
    with ExitStack() as stack:
        lexical = stack.enter_context(opensearch(folder))
        lexical.launch()
        vector = stack.enter_context(qdrant(folder))
        lexical.wait_ready()
        yield lexical, vector
        assert vector.faults.read_text() == ""


@pytest.fixture
def settings(index_servers):
    """With QDRANT_URL (and QDRANT_API_KEY) set, a real Qdrant server takes the stand-in's place."""
    lexical, vector = index_servers
    real = os.environ.get("QDRANT_URL")
    return IndexSettings(
        opensearch_url=lexical.url,
        qdrant_url=real or vector.url,
        qdrant_key=os.environ.get("QDRANT_API_KEY") if real else vector.key,
        index_prefix=f"test_{secrets.token_hex(4)}",
    )
