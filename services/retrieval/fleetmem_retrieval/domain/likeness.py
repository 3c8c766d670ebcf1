"""Whether two texts say nearly the same."""

import re

from fleetmem_text.analysis import query_terms

_NUMBER = re.compile(r"\d+")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|none|nobody|nothing)\b|n['’]t\b", re.IGNORECASE)
_PARAPHRASE = 0.65
"""Of the way from a model's cosine for unrelated texts to 1."""
_OVERLAP = 0.5


def paraphrase_cosine(unrelated_below: float) -> float:
    return unrelated_below + _PARAPHRASE * (1 - unrelated_below)


def is_correction(text: str, other: str) -> bool:
    """Embeddings barely tell apart texts that differ in a number or a "not", as a correction does."""
    ours, theirs = set(_NUMBER.findall(text)), set(_NUMBER.findall(other))
    return bool(ours - theirs and theirs - ours) or bool(_NEGATION.search(text)) != bool(
        _NEGATION.search(other)
    )


def is_worth_loading(held: int, terms: int) -> bool:
    """Whether a text that holds so many of another's terms could pass `may_replace`, however short it is."""
    return 2 * held >= _OVERLAP * (terms + held)


def may_replace(terms: set[str], other: str) -> bool:
    """Whether a text with these terms has at least half of their terms in common with the other."""
    theirs = set(query_terms(other))
    return 2 * len(terms & theirs) >= _OVERLAP * (len(terms) + len(theirs)) > 0
