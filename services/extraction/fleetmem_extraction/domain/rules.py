"""The extractor that needs no model. It keeps a user's explicit English statements, word for word."""

import re
from collections.abc import Iterator

from fleetmem_extraction.domain.dates import RELATIVE
from fleetmem_extraction.domain.findings import FactKind, Findings, Proposal
from fleetmem_extraction.domain.windows import Window

_WE = r"(?:i|we|the team|our team)"
_HAVE = r"(?:['’]ve| have| has)?"
_USING = "use|deploy|run|host|store|build|ship|release|test|track|manage|keep|write"
_RULES: tuple[tuple[FactKind, float, str], ...] = (
    ("decision", 0.8, rf"{_WE}{_HAVE} (?:decided|agreed|chose|chosen|settled on|opted|standardi[sz]ed on)\b"),
    ("decision", 0.8, r"(?:final )?decision:|(?:our|my|the) decision is\b"),
    (
        "decision",
        0.7,
        rf"(?:let['’]s go|{_WE}(?:['’](?:re|m)| are| am) going|{_WE}(?:['’]ll| will) go) with\b",
    ),
    ("decision", 0.7, r"from now on\b|going forward\b"),
    ("preference", 0.8, rf"{_WE}(?: really| strongly| always| much)? (?:prefers?|dislikes?|hates?)\b"),
    ("preference", 0.8, r"my (?:preference is|(?:preferred|favou?rite) \w+(?: \w+)? (?:is|are))\b"),
    ("preference", 0.7, r"(?:please )?(?:always|never(?! mind| heard| seen| been| thought)) \w"),
    ("fact", 0.7, rf"{_WE} (?:must|never|always|(?:are|am) (?:not allowed|required) to)\b(?! (?:say|admit))"),
    ("fact", 0.7, r"(?:all|every|no) (?:[\w-]+ ){1,4}(?:must|may not)\b"),
    ("fact", 0.7, r"(?:please )?remember(?: that\b|:)|(?:constraint|requirement|rule):"),
    ("fact", 0.6, rf"we (?:only |don['’]t |do not |no longer )?(?:{_USING})\b(?! (?:into|out of))"),
)
_PATTERNS = [(kind, confidence, re.compile(form, re.IGNORECASE)) for kind, confidence, form in _RULES]
_EVENT = re.compile(r"we (?!need)[a-z]+ed\b", re.IGNORECASE)
_OPENING = re.compile(r"(?:(?:no|yes|ok|okay|also|and|but|so|well|actually|fyi|btw)[,:]? )*", re.IGNORECASE)
_UNSURE = re.compile(
    r"\?|\b(?:maybe|perhaps|probably|might|suppose|hypothetically|not sure|i (?:guess|think)|kidding|whether)\b",
    re.IGNORECASE,
)
# It would mean nothing once it stands alone.
_POINTING = re.compile(
    r"\b(?:it|this|that|these|those|them|one|former|latter)(?: \w+)?\W*$|:$", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)\s+")
_BULLET = re.compile(r"(?:[-*•]|[0-9]{1,3}[.)]) +")
_WORDS = range(3, 61)


def by_rules(window: Window) -> Findings:
    sentences = (each for piece in window.pieces if piece.is_users for each in _sentences(piece.text))
    return Findings([proposal for each in sentences if (proposal := _proposal(each))])


def _sentences(text: str) -> Iterator[str]:
    """The user's own: code and quoted lines are someone else's."""
    is_code = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("```", "~~~")):
            is_code = not is_code
        elif not is_code and not line.startswith((">", "{", "[", '"', "“")):
            bullet = _BULLET.match(line)
            yield from _SENTENCE_END.split(line[bullet.end() :] if bullet else line)


def _proposal(sentence: str) -> Proposal | None:
    if len(sentence.split()) not in _WORDS or _UNSURE.search(sentence):
        return None
    opening = _OPENING.match(sentence)
    start = opening.end() if opening else 0
    if _POINTING.search(RELATIVE.sub("then", sentence)):
        return None
    for kind, confidence, pattern in _PATTERNS:
        if pattern.match(sentence, start):
            return Proposal(sentence, kind, sentence, confidence)
    if _EVENT.match(sentence, start) and RELATIVE.search(sentence):
        return Proposal(sentence, "fact", sentence, 0.6)
    return None
