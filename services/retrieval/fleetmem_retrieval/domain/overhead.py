"""Holds a compact recall to its stated size, by leaving out the details that a model needs least."""

from pydantic_core import to_json

from fleetmem_contracts.operations.reading import Recalled
from fleetmem_contracts.shapes import Shape

HIT_CHARACTERS, ANSWER_CHARACTERS = 170, 400
_TEXT = ("content", "later", "document")
_DETAILS = (
    "importance",
    "sources",
    "recurred_at",
    "supersedes",
    "origin",
    "metadata",
    "session",
    "expires_at",
    "valid_from",
    "tags",
    "kind",
    "superseded_by",
    "contradicted_by",
)
"""The first to go comes first."""
_NAMES = ("about", "speaker")
"""They say whom a hit's text concerns, so they go only where the reader can tell without them."""
_FEW_ROOMS = 3


def within_allowance(answer: Recalled, shape: Shape, about: str | None) -> Recalled:
    """A detail is left out of every hit or of none, and `left_out` names it, so that its absence misleads nobody.

    `about` is the subject that was asked for.
    """
    sent = shape.compacted(answer)
    hits = [{name: value for name, value in hit.items() if name not in _TEXT} for hit in sent["hits"]]
    allowed = ANSWER_CHARACTERS + (HIT_CHARACTERS - len('"content":"",')) * len(hits)

    def fits() -> bool:
        return len(to_json(sent | {"hits": hits}).decode()) <= allowed

    if fits():
        return answer
    rooms = answer.rooms_not_searched
    update = {
        "spaces": [],
        "rooms_not_searched": rooms[:_FEW_ROOMS],
        "more_rooms": answer.more_rooms + len(rooms[_FEW_ROOMS:]),
    }
    sent |= update
    left_out = sent["left_out"] = list(answer.left_out)
    known = [name for name in _NAMES if (name == "about" and about) or _is_in_each_text(answer, name)]
    for name in (*known, *_DETAILS):
        if any(name in hit for hit in hits) and not fits():
            left_out.append(name)
            for hit in hits:
                hit.pop(name, None)
    plainer = [hit.model_copy(update=dict.fromkeys(left_out)) for hit in answer.hits]
    return answer.model_copy(update=update | {"hits": plainer, "left_out": left_out})


def _is_in_each_text(answer: Recalled, name: str) -> bool:
    return all((getattr(hit, name) or "").casefold() in (hit.content or "").casefold() for hit in answer.hits)
