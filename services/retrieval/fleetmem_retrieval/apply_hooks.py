"""The gate's last step: what the hooks leave of the memories that it would serve."""

from collections.abc import Sequence
from typing import TypeVar

from fleetmem_contracts.hooks import HookHit, HookText, HookVerdict
from fleetmem_contracts.operations.reading import HistoryEntry, MemoryView, MemoryWithHistory
from fleetmem_runtime.hooks import current_hook_session

ViewT = TypeVar("ViewT", bound=MemoryView)
_TEXT = set(HookText.model_fields) & set(MemoryView.model_fields)


async def apply_hooks(views: Sequence[ViewT], query: str | None) -> tuple[list[ViewT], dict[str, str]]:
    """The views, in order, and the rule for each id whose text is now kept back."""
    if (hooks := current_hook_session()) is None:
        return list(views), {}
    hits = {view.id: _hit(view) for view in views if view.content is not None or _reasons(view)}
    verdicts = await hooks.verdicts(list(hits.values()), query)
    withheld = {
        identity: "hook" if identity in verdicts else "hook_failure"
        for identity in hits
        if identity not in verdicts or verdicts[identity].verdict == "blocked"
    }
    return [_left(view, verdicts.get(view.id)) if view.id in hits else view for view in views], withheld


def _hit(view: MemoryView) -> HookHit:
    return HookHit.model_validate(dict(view) | {"content": view.content or "", "reasons": _reasons(view)})


def _history(view: MemoryView) -> list[HistoryEntry]:
    return (view.history or []) if isinstance(view, MemoryWithHistory) else []


def _reasons(view: MemoryView) -> list[str]:
    return [entry.reason for entry in _history(view) if entry.reason]


def _left(view: ViewT, verdict: HookVerdict | None) -> ViewT:
    if verdict and verdict.verdict == "kept":
        return view
    given = verdict if verdict and verdict.verdict == "redacted" else None
    # A hook cannot give text to a memory that has none to serve.
    is_served = given is not None and view.content is not None
    text = given.model_dump(include=_TEXT) if given and is_served else HookText().model_dump(include=_TEXT)
    text["content"] = text["content"] if is_served else None
    if history := _history(view):
        reasons = iter(given.reasons if given and len(given.reasons) == len(_reasons(view)) else ())
        text["history"] = [
            entry.model_copy(update={"reason": entry.reason and next(reasons, None)}) for entry in history
        ]
    return view.model_copy(update=text)
