"""Text as a model's token ids. A special token's name in a user's text, such as "[SEP]", is text."""

from pathlib import Path
from typing import Protocol

import tokenizers
from sentencepiece import SentencePieceProcessor

from fleetmem_text.models import SENTENCEPIECE

_MAX_TOKENS = 256
_TRUNCATION = tokenizers.Truncation(max_length=_MAX_TOKENS)
_START, _END, _UNKNOWN = 0, 2, 3


class Tokenizer(Protocol):
    def encode(self, text: str, *, framed: bool) -> list[int]:
        """As many as the model reads. `framed`: with the tokens that begin and end a text."""


def load_tokenizer(file: Path) -> Tokenizer:
    return _SentencePiece(file) if file.name == SENTENCEPIECE else _HuggingFace(file)


class _HuggingFace:
    def __init__(self, file: Path) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(file).compile()

    def encode(self, text: str, *, framed: bool) -> list[int]:
        return self._tokenizer.encode(
            text, add_special_tokens=framed, encode_special_tokens=True, padding=None, truncation=_TRUNCATION
        ).ids


class _SentencePiece:
    """XLM-RoBERTa's 250,000 pieces take 50 MB here, and 350 MB as a `tokenizer.json`."""

    def __init__(self, file: Path) -> None:
        self._processor = SentencePieceProcessor(model_file=str(file))

    def encode(self, text: str, *, framed: bool) -> list[int]:
        # The model numbers each piece one higher. Piece 0 is the unknown one.
        pieces = self._processor.encode(text)[: _MAX_TOKENS - 2 * framed]
        ids = [piece + 1 if piece else _UNKNOWN for piece in pieces]
        return [_START, *ids, _END] if framed else ids
