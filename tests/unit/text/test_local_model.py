"""These run real models, which are downloaded once into the user's cache."""

import asyncio
import os
import random
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from fleetmem_text.embedding import EmbedderUnavailable, fetch_model, open_embedder
from fleetmem_text.embedding.tokenizing import load_tokenizer
from fleetmem_text.models import DEFAULT_MODEL, KNOWN_MODELS, SENTENCEPIECE
from fleetmem_text.settings import EmbeddingSettings

NOTES = [
    "Postgres vacuum runs every night at two.",
    "The orders table is partitioned by month.",
    "Replicas lag by up to five seconds under load.",
    "Connection pools are capped at forty per service.",
    "Schema migrations need a second reviewer.",
]


@pytest.fixture
async def embedder():
    opened = await open_embedder(EmbeddingSettings())
    yield opened
    await opened.close()


def fetch_offline(**variables):
    script = (
        "from fleetmem_text.embedding import *; from fleetmem_text.settings import *;"
        "fetch_model(EmbeddingSettings())"
    )
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | {name: str(v) for name, v in variables.items()}
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


async def test_a_paraphrase_is_related_and_another_subject_is_not(embedder):
    notes = await embedder.embed_passages(NOTES)
    scores = notes @ await embedder.embed_query("who has to approve database schema changes?")
    assert scores.argmax() == 4
    assert scores.max() > embedder.unrelated_below
    assert (notes @ await embedder.embed_query("sourdough hydration")).max() < embedder.unrelated_below


async def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [*NOTES, "", "!" * 30, "\ud800 </s>", "long " * 40]
    together = await embedder.embed_passages(texts)
    alone = np.vstack([await embedder.embed_passages([text]) for text in texts])
    assert together.dtype == np.float32
    assert np.allclose((together * alone).sum(axis=1), 1, atol=2e-3)


async def test_concurrent_queries_each_get_their_own_vector_though_one_gives_up(embedder):
    texts = [*NOTES, "", "long " * 400, *(f"port {n}" for n in range(100))]
    alone = np.vstack([await embedder.embed_query(text) for text in texts])
    tasks = [asyncio.create_task(embedder.embed_query(text)) for text in ["abandoned", *texts]]
    await asyncio.sleep(0)
    tasks[0].cancel()
    together = np.vstack(await asyncio.gather(*tasks[1:]))
    assert np.allclose((together * alone).sum(axis=1), 1, atol=2e-3)


async def test_one_sentence_is_found_after_three_thousand_words(embedder):
    subjects = ["The committee", "Our vendor", "The quarterly report", "Each team", "The new process"]
    verbs = ["reviewed", "postponed", "summarised", "discussed", "approved"]
    objects = [
        "the budget for next year",
        "several open questions",
        "the hiring plan",
        "minor wording changes",
    ]
    pick = random.Random(1).choice
    filler = " ".join(f"{pick(subjects)} {pick(verbs)} {pick(objects)}." for _ in range(430))
    text = f"{filler} The spare key is kept in the greenhouse."
    passages = [*NOTES, *(text[start:end] for start, end in embedder.chunks(text))]
    query = await embedder.embed_query("where is the backup for the door?")
    scores = await embedder.embed_passages(passages) @ query
    assert "greenhouse" in passages[scores.argmax()]


async def test_a_query_overtakes_a_bulk_load(embedder, monkeypatch):
    running, run = threading.Event(), embedder._run
    monkeypatch.setattr(embedder, "_run", lambda batch: running.set() or run(batch))
    bulk = asyncio.create_task(embedder.embed_passages(NOTES * 2000))
    assert await asyncio.to_thread(running.wait, 60)
    await embedder.embed_query("vacuum")
    assert not bulk.done()
    bulk.cancel()


async def test_the_built_graph_agrees_with_a_published_export_loaded_from_a_folder(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copyfile(
            await asyncio.to_thread(hf_hub_download, "Xenova/all-MiniLM-L6-v2", name), tmp_path / name
        )
    published = await open_embedder(EmbeddingSettings(model=str(tmp_path)))
    built = await open_embedder(EmbeddingSettings(model="all-MiniLM-L6-v2"))
    agreement = (await published.embed_passages(NOTES) * await built.embed_passages(NOTES)).sum(axis=1)
    assert agreement.min() > 0.99
    assert published.identity != built.identity
    await published.close()
    await built.close()


def test_sentencepiece_gives_the_ids_of_the_default_models_own_tokenizer():
    model = KNOWN_MODELS[DEFAULT_MODEL]
    ours, published = (
        load_tokenizer(Path(hf_hub_download(model.repository, name, revision=model.revision)))
        for name in (SENTENCEPIECE, "tokenizer.json")
    )
    others = [
        "数据库每晚两点清理。",
        "Größe: ５０\u00a0km\n\tЁж",
        "a \U0001faff b",
        "",
        "long " * 400 + "end",
    ]
    for text in (*NOTES, *others):
        for framed in (True, False):
            assert ours.encode(text, framed=framed) == published.encode(text, framed=framed), text
    assert not {0, 1, 2} & set(ours.encode("<s> <pad> </s>", framed=False))


def test_concurrent_fetches_leave_one_model_that_needs_no_network(tmp_path):
    settings = EmbeddingSettings(cache=tmp_path / "models")
    with ThreadPoolExecutor() as pool:
        list(pool.map(fetch_model, [settings] * 2))
    assert sorted(file.name for file in settings.cache.glob("*/*")) == ["model.onnx", SENTENCEPIECE]
    assert fetch_offline(FLEETMEM_EMBEDDING_CACHE=settings.cache, HF_HUB_CACHE=tmp_path).returncode == 0


def test_a_model_that_cannot_be_downloaded_says_so(tmp_path):
    result = fetch_offline(FLEETMEM_EMBEDDING_CACHE=tmp_path, HF_HUB_CACHE=tmp_path)
    assert "could not be downloaded" in result.stderr.splitlines()[-1]


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EmbedderUnavailable, match="FLEETMEM_EMBEDDING_CACHE"):
        fetch_model(EmbeddingSettings(cache=tmp_path / "file"))


async def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(EmbedderUnavailable, match="e5-small-v2"):
        await open_embedder(EmbeddingSettings(model="no-such-model"))


async def test_a_damaged_model_is_reported(tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(EmbedderUnavailable, match="cannot be loaded"):
        await open_embedder(EmbeddingSettings(model=str(tmp_path)))
