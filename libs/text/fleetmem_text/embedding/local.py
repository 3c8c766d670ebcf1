"""Runs an ONNX encoder in this process."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import onnxruntime

from fleetmem_text.embedding.chunking import CHUNKING_VERSION, chunk
from fleetmem_text.embedding.port import EmbedderUnavailable, Vectors, unit_rows
from fleetmem_text.embedding.store import model_files
from fleetmem_text.embedding.tokenizing import load_tokenizer
from fleetmem_text.settings import EmbeddingSettings

# Larger batches are no faster on a CPU, take more memory, and make other callers wait longer.
_BATCH_TOKENS = 384
# A run of the model costs about as much as this many more tokens in another run.
_RUN_TOKENS = 8
_INLINE_CHARACTERS = 2_000


@dataclass(eq=False, slots=True)
class _Query:
    ids: list[int]
    vector: Vectors | None = None


class LocalEmbedder:
    """Queries and passages have a thread each. Queries that are waiting share a run of the model, and callers
    with passages take turns.
    """

    def __init__(self, settings: EmbeddingSettings) -> None:
        files = model_files(settings)
        self._usage = files.usage
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = settings.threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        try:
            self._tokenizer = load_tokenizer(files.tokenizer)
            self._session = onnxruntime.InferenceSession(files.graph, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            outputs = [each.name for each in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.dimension: int = self._run([self._encode("dimension")]).shape[1]
        except Exception as error:  # onnxruntime's errors have no common base.
            raise EmbedderUnavailable(
                f"The embedding model in {files.graph.parent} cannot be loaded ({type(error).__name__}); "
                "replace it, or delete the folder if fleetmem downloaded it."
            ) from error
        self.identity = f"{files.identity}-c{CHUNKING_VERSION}"
        chosen = settings.unrelated_below
        self.unrelated_below = self._usage.unrelated_below if chosen is None else chosen
        self._waiting: list[_Query] = []
        self._queries = ThreadPoolExecutor(1, "embed-query")
        self._passages = ThreadPoolExecutor(1, "embed-passages")

    def chunks(self, text: str) -> list[tuple[int, int]]:
        return chunk(text, self._count_tokens)

    async def embed_query(self, text: str) -> Vectors:
        query = _Query((await self._encode_all([self._usage.query_prefix + text]))[0])
        self._waiting.append(query)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._queries, self._answer, query)
        finally:
            self._waiting.remove(query)

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        async def work() -> None:
            for batch in batches:
                vectors[batch] = await asyncio.get_running_loop().run_in_executor(
                    self._passages, self._run, [encoded[i] for i in batch]
                )

        encoded = await self._encode_all([self._usage.passage_prefix + text for text in texts])
        vectors = np.empty((len(texts), self.dimension), np.float32)
        batches = _batches([len(ids) for ids in encoded])
        # With a second batch queued, the model does not wait for a busy event loop to hand it the next.
        await (work() if len(texts) == 1 else asyncio.gather(work(), work()))
        return vectors

    async def close(self) -> None:
        for pool in (self._queries, self._passages):
            await asyncio.to_thread(pool.shutdown, cancel_futures=True)

    async def _encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        """Short texts take less time than going to a thread and back."""
        encoding = map(self._encode, texts)
        is_short = sum(map(len, texts)) < _INLINE_CHARACTERS
        return list(encoding) if is_short else await asyncio.to_thread(list, encoding)

    def _count_tokens(self, text: str) -> int:
        return len(self._encode(text, framed=False))

    def _encode(self, text: str, *, framed: bool = True) -> list[int]:
        # A lone surrogate is replaced.
        return self._tokenizer.encode(text.encode(errors="replace").decode(), framed=framed)

    def _answer(self, query: _Query) -> Vectors:
        """Embeds it with the waiting queries of like length, unless an earlier run has done so."""
        if query.vector is not None:
            return query.vector
        others = [each for each in self._waiting.copy() if each.vector is None and each is not query]
        queries = [query, *others]
        batch = next(batch for batch in _batches([len(each.ids) for each in queries]) if 0 in batch)
        vectors = dict(zip(batch, self._run([queries[i].ids for i in batch]), strict=True))
        for position, vector in vectors.items():
            queries[position].vector = vector
        own: Vectors = vectors[0]
        return own

    def _run(self, batch: Sequence[list[int]]) -> Vectors:
        ids = np.zeros((len(batch), max(1, *map(len, batch))), np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(batch):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        (states,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        if states.ndim == 3:
            states = (
                states[:, 0] if self._usage.pooling == "first" else (states * mask[:, :, None]).sum(axis=1)
            )
        return unit_rows(states.astype(np.float32))


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions of texts of like length, so that little of a batch is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = len(batch) * (lengths[position] - lengths[batch[-1]]) if batch else 0
        if batch and (padding > _RUN_TOKENS or (len(batch) + 1) * lengths[position] > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
