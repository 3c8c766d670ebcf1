"""The embedding models that can be asked for by name."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Usage:
    """How a model was trained to be used. The defaults suit most sentence encoders."""

    pooling: Literal["mean", "first"] = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    unrelated_below: float = 0.25


@dataclass(frozen=True, slots=True)
class KnownModel:
    """A BERT or RoBERTa encoder on the Hugging Face Hub, pinned so that all replicas agree."""

    repository: str
    revision: str
    usage: Usage
    tokenizer: str = "tokenizer.json"


SENTENCEPIECE = "sentencepiece.bpe.model"
DEFAULT_MODEL = "granite-embedding-107m-multilingual"

KNOWN_MODELS = {
    "granite-embedding-107m-multilingual": KnownModel(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        Usage(pooling="first", unrelated_below=0.65),
        SENTENCEPIECE,
    ),
    "granite-embedding-30m-english": KnownModel(
        "ibm-granite/granite-embedding-30m-english",
        "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
        Usage(pooling="first", unrelated_below=0.65),
    ),
    "e5-small-v2": KnownModel(
        "intfloat/e5-small-v2",
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        Usage(query_prefix="query: ", passage_prefix="passage: ", unrelated_below=0.82),
    ),
    "all-MiniLM-L6-v2": KnownModel(
        "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Usage()
    ),
    "paraphrase-multilingual-MiniLM-L12-v2": KnownModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        Usage(),
    ),
}


def known_model_of(identity: str) -> str | None:
    """The name of the known model that an embedder's identity stands for."""
    return next((name for name in KNOWN_MODELS if identity.startswith(f"{name}-")), None)
