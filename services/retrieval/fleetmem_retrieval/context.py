"""What retrieval's handlers work with."""

from dataclasses import dataclass

from fleetmem_index.ports import LexicalIndex, VectorIndex
from fleetmem_retrieval.index_reader import IndexReader
from fleetmem_retrieval.settings import RetrievalSettings
from fleetmem_runtime.indexes import Indexes
from fleetmem_runtime.runtime import Runtime


@dataclass(frozen=True)
class Context:
    runtime: Runtime
    settings: RetrievalSettings
    indexes: Indexes
    lexical: IndexReader[LexicalIndex]
    vector: IndexReader[VectorIndex]
