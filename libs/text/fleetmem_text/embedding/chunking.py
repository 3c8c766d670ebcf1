"""Cuts long text into spans small enough that one sentence still shows in a span's vector."""

import re
from collections.abc import Callable, Iterator

CHUNKING_VERSION = 1
CHUNK_TOKENS = 96

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"""[.!?…।؟]["'”’)\]]?\s+|[。！？]\s*|\n\s*""")
_PIECE_OF_SENTENCE = re.compile(r"(?s).{1,48}(?:\s+|\Z)|.{1,24}")
_OVERLAP_TOKENS = 16
# Bounds the text given to the tokenizer at once, whatever it makes of it.
_MAX_CHARACTERS = CHUNK_TOKENS * 12


def chunk(text: str, count_tokens: Callable[[str], int]) -> list[Span]:
    """Spans of about `CHUNK_TOKENS` at most that cover the text.

    They end with a sentence. Where a sentence is too long for that, they overlap a little.
    """
    if len(text) <= _MAX_CHARACTERS and count_tokens(text) <= CHUNK_TOKENS:
        return [(0, len(text))]
    spans = []
    start = used = 0
    carry_from = carry_size = 0
    for begin, end, size, ends_sentence in _pieces(text, count_tokens):
        if used and size and (used + size > CHUNK_TOKENS or end - start > _MAX_CHARACTERS):
            spans.append((start, begin))
            start, used = (carry_from, carry_size) if carry_size else (begin, 0)
        if not used:
            start = begin
        used += size
        carry_from, carry_size = begin, 0 if ends_sentence or size > _OVERLAP_TOKENS else size
    return [*spans, (start, len(text))]


def _pieces(text: str, count_tokens: Callable[[str], int]) -> Iterator[tuple[int, int, int, bool]]:
    """Each sentence, or a few words at a time of a long one: start, end, tokens, and if a sentence ends."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if end - start <= _MAX_CHARACTERS and (size := count_tokens(text[start:end].strip())) <= CHUNK_TOKENS:
            yield start, end, size, True
        else:
            for piece in _PIECE_OF_SENTENCE.finditer(text, start, end):
                yield *piece.span(), count_tokens(piece[0].strip()), piece.end() == end
        start = end
