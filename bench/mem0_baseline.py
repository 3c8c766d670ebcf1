"""Times mem0 in this process, with no language model. It runs in an environment of its own.

It prints a line once it is ready. Then each line of input is JSON, `[call, texts]`, and is answered by their times.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

_MODEL = "Xenova/all-MiniLM-L6-v2"


def _memory(folder: str, *, hybrid: bool) -> Any:
    os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "MEM0_DIR": folder}
    if not hybrid:
        sys.modules["spacy"] = None  # type: ignore[assignment]  # As if it were not installed.
    elif not find_spec("en_core_web_sm"):
        sys.exit(
            f"mem0's hybrid search needs spaCy's model: {sys.executable} -m spacy download en_core_web_sm"
        )
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from fastembed.sparse.bm25 import Bm25
    from mem0 import Memory

    TextEmbedding.add_custom_model(_MODEL, PoolingType.MEAN, True, ModelSource(hf=_MODEL), 384)
    store = {"path": f"{folder}/qdrant", "embedding_model_dims": 384, "on_disk": True}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": _MODEL}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # mem0 has no setting for these: its BM25 is on whenever fastembed is there, and downloads a stop list.
    memory.vector_store._bm25_encoder = False
    if hybrid:
        from spacy.lang.en.stop_words import STOP_WORDS

        memory.vector_store._bm25_encoder = Bm25(
            "Qdrant/bm25", specific_model_path=folder, stopwords=STOP_WORDS
        )
    return memory


def _times(call: Callable[[str], object], texts: list[str]) -> list[float]:
    millis = []
    for text in texts:
        start = time.perf_counter()
        call(text)
        millis.append((time.perf_counter() - start) * 1000)
    return millis


def main() -> None:
    # Whatever mem0 prints must not be taken for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr
    with tempfile.TemporaryDirectory() as folder:
        memory = _memory(folder, hybrid=sys.argv[1] == "hybrid")

        def search(text: str) -> None:
            if not memory.search(text, filters={"user_id": "u"}, top_k=10)["results"]:
                sys.exit("mem0 found nothing.")

        calls: dict[str, Callable[[str], object]] = {
            "add": lambda text: memory.add(text, user_id="u", infer=False),
            "search": search,
        }
        print("ready", file=answers, flush=True)
        for line in sys.stdin:
            call, texts = json.loads(line)
            print(json.dumps(_times(calls[call], texts)), file=answers, flush=True)
        memory.vector_store.client.close()


if __name__ == "__main__":
    main()
