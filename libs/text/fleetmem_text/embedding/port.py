"""What fleetmem asks of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class EmbedderUnavailable(Exception):
    """The model could not be fetched, loaded or reached. The message is one sentence, with no user text."""


class Embedder(Protocol):
    identity: str
    """Changes whenever the vectors or the chunks would."""
    dimension: int
    unrelated_below: float
    """A query and a passage with a lower cosine than this have nothing to do with each other."""

    def chunks(self, text: str) -> list[tuple[int, int]]:
        """Character spans to embed one by one: at least one, and always the same for the same text."""

    async def embed_query(self, text: str) -> Vectors:
        """One unit vector. It never waits for passages."""

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each text, in order. Pass chunks: the end of a much longer text is ignored."""

    async def close(self) -> None: ...


def unit_rows(rows: Vectors) -> Vectors:
    unit: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-12))
    return unit
