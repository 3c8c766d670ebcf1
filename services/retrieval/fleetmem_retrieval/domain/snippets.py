"""Where in a long text the query matched."""

from collections import Counter, deque
from collections.abc import Mapping

from fleetmem_text.analysis import Token, tokens


def densest(text: str, weights: Mapping[str, float], width: int) -> tuple[int, float]:
    """The centre of the best stretch of `width` characters, and the share of the query that it holds."""
    found = [token for token in tokens(text) if token.term in weights]
    occurrences = Counter(token.term for token in found)
    window: deque[Token] = deque()
    held: Counter[str] = Counter()
    centre, best, share, worth, weight = 0, 0.0, 0.0, 0.0, 0.0
    for token in found:
        window.append(token)
        held[token.term] += 1
        if held[token.term] == 1:
            # A term that is all over the text says little about where to look.
            worth += weights[token.term] / occurrences[token.term]
            weight += weights[token.term]
        while len(window) > 1 and token.end - window[0].start > width:
            term = window.popleft().term
            held[term] -= 1
            if not held[term]:
                worth -= weights[term] / occurrences[term]
                weight -= weights[term]
        if worth > best + 1e-9:
            best, share = worth, weight
            rarest = min(window, key=lambda each: occurrences[each.term])
            centre = (window[0].start + token.end + 2 * rarest.start) // 4
    return centre, share / (sum(weights.values()) or 1)
