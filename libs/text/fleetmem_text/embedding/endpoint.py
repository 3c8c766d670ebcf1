"""Embeds through an OpenAI-compatible `/embeddings` endpoint."""

import asyncio
from collections.abc import Sequence
from typing import Self

import httpx
import numpy as np

from fleetmem_text import endpoints
from fleetmem_text.embedding.chunking import CHUNKING_VERSION, chunk
from fleetmem_text.embedding.port import EmbedderUnavailable, Vectors, unit_rows
from fleetmem_text.models import Usage
from fleetmem_text.settings import EmbeddingSettings

_BATCH_TEXTS = 32
_CONCURRENT_BATCHES = 4
_MAX_BYTES = 2_000
_OPEN_SECONDS = 10.0
_HINTS = {
    401: "; check FLEETMEM_EMBEDDING_KEY",
    403: "; check FLEETMEM_EMBEDDING_KEY",
    404: "; check FLEETMEM_EMBEDDING_URL and FLEETMEM_EMBEDDING_MODEL",
}


class EndpointEmbedder:
    """Errors never quote a reply, which may quote the user's text, nor the URL, which may hold a key."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._url = endpoints.route(settings.url, "/embeddings")
        self._name = f"The embedding endpoint at {self._url.netloc.decode()}"
        self._settings = settings
        self._client = endpoints.client(settings.key)
        # Passages hold few of the client's connections, so a query always finds one.
        self._passage_slots = asyncio.Semaphore(_CONCURRENT_BATCHES)
        self.dimension = settings.dimension or 0
        self.identity = ""
        chosen = settings.unrelated_below
        self.unrelated_below = Usage().unrelated_below if chosen is None else chosen

    @classmethod
    async def open(cls, settings: EmbeddingSettings) -> Self:
        embedder = await asyncio.to_thread(cls, settings)
        if not embedder.dimension:
            try:
                probe = await embedder._embed(["dimension"], min(settings.timeout, _OPEN_SECONDS))
            except EmbedderUnavailable as error:
                await embedder.close()
                raise EmbedderUnavailable(
                    f"{str(error).removesuffix('.')} (set FLEETMEM_EMBEDDING_DIMENSION to start without it)."
                ) from error
            embedder.dimension = probe.shape[1]
        embedder.identity = f"endpoint-{settings.model}-{embedder.dimension}-c{CHUNKING_VERSION}"
        return embedder

    def chunks(self, text: str) -> list[tuple[int, int]]:
        return chunk(text, _estimate_tokens)

    async def embed_query(self, text: str) -> Vectors:
        vector: Vectors = (await self._embed([text], self._settings.timeout))[0]
        return vector

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), self.dimension), np.float32)
        by_length = sorted(range(len(texts)), key=lambda position: len(texts[position]))
        for start in range(0, len(texts), _BATCH_TEXTS):
            batch = by_length[start : start + _BATCH_TEXTS]
            async with self._passage_slots:
                vectors[batch] = await self._embed([texts[i] for i in batch], self._settings.timeout)
        return vectors

    async def close(self) -> None:
        await self._client.aclose()

    async def _embed(self, texts: Sequence[str], timeout: float) -> Vectors:
        # Endpoints refuse an empty or overlong input, and would do so on every retry.
        inputs = [text.encode(errors="replace")[:_MAX_BYTES].decode(errors="ignore") or " " for text in texts]
        try:
            async with asyncio.timeout(timeout):
                reply = await self._client.post(
                    self._url, json={"model": self._settings.model, "input": inputs}
                )
        except TimeoutError as error:
            raise EmbedderUnavailable(f"{self._name} did not answer within {timeout:g} s.") from error
        except endpoints.UNREACHABLE as error:
            raise EmbedderUnavailable(f"{self._name} cannot be reached ({type(error).__name__}).") from None
        if not reply.is_success:
            status = reply.status_code
            raise EmbedderUnavailable(f"{self._name} answered HTTP {status}{_HINTS.get(status, '')}.")
        return await asyncio.to_thread(self._vectors, reply, len(texts))

    def _vectors(self, reply: httpx.Response, count: int) -> Vectors:
        try:
            data = sorted(reply.json()["data"], key=lambda item: item.get("index", 0))
            rows = np.array([item["embedding"] for item in data], np.float32)
        except (ValueError, KeyError, TypeError, AttributeError):
            rows = np.empty(0, np.float32)
        if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
            raise EmbedderUnavailable(f"{self._name} did not answer with one vector for each text.")
        if self.dimension and rows.shape[1] != self.dimension:
            raise EmbedderUnavailable(
                f"{self._name} gave vectors of {rows.shape[1]} dimensions, not {self.dimension}."
            )
        return unit_rows(rows)


def _estimate_tokens(text: str) -> int:
    """The endpoint's tokenizer is unknown. Four bytes to a token is near enough in most scripts."""
    return -(-len(text.encode(errors="replace")) // 4)
