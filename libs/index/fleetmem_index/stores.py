"""Chooses each index's backend. A backend is imported only when it is chosen."""

from importlib.util import find_spec
from pathlib import Path

from fleetmem_contracts.errors import FleetmemError
from fleetmem_index.ports import LexicalStore, VectorStore
from fleetmem_index.settings import IndexSettings


def lexical_store(settings: IndexSettings, data: Path) -> LexicalStore:
    if settings.opensearch_url:
        _require("opensearchpy", "FLEETMEM_OPENSEARCH_URL")
        from fleetmem_index.opensearch_index import OpenSearchStore

        return OpenSearchStore(settings)
    from fleetmem_index.tantivy_index import TantivyStore

    return TantivyStore(data / "index" / "lexical")


def vector_store(settings: IndexSettings, data: Path) -> VectorStore:
    if settings.qdrant_url:
        _require("qdrant_client", "FLEETMEM_QDRANT_URL")
        from fleetmem_index.qdrant_index import QdrantStore

        return QdrantStore(settings)
    from fleetmem_index.edge_index import EdgeStore

    return EdgeStore(data / "index" / "vector")


def _require(module: str, setting: str) -> None:
    if find_spec(module) is None:
        raise FleetmemError("invalid", f"{setting} needs fleetmem installed with its `cluster` extra.")
