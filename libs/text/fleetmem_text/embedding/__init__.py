"""Embedding, by a local ONNX model or an OpenAI-compatible endpoint."""

import asyncio
import os

from fleetmem_text.embedding.port import Embedder, EmbedderUnavailable
from fleetmem_text.embedding.store import fetch_model
from fleetmem_text.settings import EmbeddingSettings

__all__ = ["Embedder", "EmbedderUnavailable", "fetch_model", "open_embedder"]


async def open_embedder(settings: EmbeddingSettings) -> Embedder:
    """The embedder that the settings name. A known model is fetched first if it is not in the cache."""
    if settings.url:
        from fleetmem_text.embedding.endpoint import EndpointEmbedder

        return await EndpointEmbedder.open(settings)
    return await asyncio.to_thread(_open_local, settings)


def _open_local(settings: EmbeddingSettings) -> Embedder:
    # Otherwise onnxruntime makes a device id, and queues reports of its use for its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    # Imported here, off the event loop, and only by a process that runs a model.
    from fleetmem_text.embedding.local import LocalEmbedder

    return LocalEmbedder(settings)
