"""Chooses each index's backend. A backend is imported only when it is chosen."""

from pathlib import Path

from fleetmem_index.ports import LexicalStore, VectorStore
from fleetmem_index.settings import IndexSettings


def lexical_store(settings: IndexSettings, data: Path) -> LexicalStore:
    from fleetmem_index.tantivy_index import TantivyStore

    return TantivyStore(data / "index" / "lexical")


def vector_store(settings: IndexSettings, data: Path) -> VectorStore:
    from fleetmem_index.edge_index import EdgeStore

    return EdgeStore(data / "index" / "vector")
