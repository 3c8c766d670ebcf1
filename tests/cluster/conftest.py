import os
import secrets

import pytest

from fleetmem_index.settings import IndexSettings
from tests.support.servers.qdrant import qdrant


@pytest.fixture(scope="session")
def index_servers(opensearch_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexes")
    keys = {f"QDRANT__SERVICE__{name}": secrets.token_hex(16) for name in ("API_KEY", "READ_ONLY_API_KEY")}
    with qdrant(folder, folder, keys) as vector:
        yield opensearch_server.wait_ready(), vector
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
