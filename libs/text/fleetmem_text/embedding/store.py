"""Finds a local model's files, downloading and preparing a known model on first use."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from fleetmem_text.embedding.port import EmbedderUnavailable
from fleetmem_text.models import KNOWN_MODELS, KnownModel, Usage
from fleetmem_text.settings import EmbeddingSettings

GRAPH_VERSION = 1
"""Raised whenever `graph.py` would give other vectors."""


@dataclass(frozen=True, slots=True)
class ModelFiles:
    identity: str
    graph: Path
    tokenizer: Path
    usage: Usage


def fetch_model(settings: EmbeddingSettings) -> None:
    """Make the model ready to open, showing progress. Blocks; once cached, it touches no network."""
    if not settings.url:
        model_files(settings)


def model_files(settings: EmbeddingSettings) -> ModelFiles:
    for name, model in KNOWN_MODELS.items():
        if settings.model in (name, model.repository):
            return _known(name, model, settings.cache.expanduser())
    folder = Path(settings.model).expanduser()
    try:
        return _own(folder)
    except (OSError, ValueError, AttributeError) as error:
        raise EmbedderUnavailable(f"The embedding model in {folder} cannot be read: {error}.") from error


def _known(name: str, model: KnownModel, cache: Path) -> ModelFiles:
    identity = f"{name}-{model.revision[:12]}-g{GRAPH_VERSION}"
    folder = cache / identity
    files = ModelFiles(identity, folder / "model.onnx", folder / model.tokenizer, model.usage)
    try:
        if not _complete(files):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / f"{identity}.lock"):
                if not _complete(files):
                    _prepare(model, files)
    except OSError as error:
        raise EmbedderUnavailable(
            f"The embedding model cannot be stored in {cache} ({error.strerror}); "
            "set FLEETMEM_EMBEDDING_CACHE to a writable folder."
        ) from error
    return files


def _complete(files: ModelFiles) -> bool:
    return files.graph.is_file() and files.tokenizer.is_file()


def _prepare(model: KnownModel, files: ModelFiles) -> None:
    from fleetmem_text.embedding.graph import build_encoder

    config, tokenizer, weights = (
        _download(model, name) for name in ("config.json", model.tokenizer, "model.safetensors")
    )
    graph = build_encoder(config, weights, first_token_only=model.usage.pooling == "first")
    # Each file appears whole or not at all, so a crash leaves nothing that looks finished.
    partial = files.graph.with_name("partial")
    shutil.copyfile(tokenizer, partial)
    partial.replace(files.tokenizer)
    partial.write_bytes(graph)
    partial.replace(files.graph)


def _download(model: KnownModel, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.repository, name, revision=model.revision))
    except Exception as error:  # The hub client lets its HTTP library's errors through, with no common base.
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        raise EmbedderUnavailable(
            f"The embedding model {model.repository} could not be downloaded from Hugging Face ({cause}); "
            "check the connection, or set FLEETMEM_EMBEDDING_MODEL to a folder with an ONNX model."
        ) from error


def _own(folder: Path) -> ModelFiles:
    """A folder as sentence-transformers exports it. Its pooling and prompts are honoured where present."""
    graph = next(
        (file for file in (folder / "model.onnx", folder / "onnx/model.onnx") if file.is_file()), None
    )
    tokenizer = folder / "tokenizer.json"
    if graph is None or not tokenizer.is_file():
        raise EmbedderUnavailable(
            f"FLEETMEM_EMBEDDING_MODEL is {folder}, which is neither a folder with model.onnx and "
            f"tokenizer.json nor one of {', '.join(KNOWN_MODELS)}."
        )
    pooling = _optional_json(folder / "1_Pooling/config.json")
    prompts = _optional_json(folder / "config_sentence_transformers.json").get("prompts") or {}
    first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    usage = Usage(
        pooling="first" if first else "mean",
        query_prefix=prompts.get("query") or "",
        passage_prefix=prompts.get("document") or prompts.get("passage") or "",
    )
    digest = hashlib.sha256(json.dumps([usage.pooling, usage.query_prefix, usage.passage_prefix]).encode())
    # Large graphs keep their weights beside them, in model.onnx_data or model.onnx.data.
    for file in (tokenizer, *sorted(graph.parent.glob("model.onnx*"))):
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return ModelFiles(f"folder-{digest.hexdigest()[:16]}", graph, tokenizer, usage)


def _optional_json(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}
