"""Handoffs and decisions, written out as the text of an ordinary memory."""

from collections.abc import Mapping

from fleetmem_contracts.operations.workflow import Handoff, RecordDecision

_KEPT = {"space", "tags", "about", "session", "supersedes"}


def arguments(given: Handoff | RecordDecision) -> dict[str, object]:
    """For `remember`."""
    kept = given.model_dump(include=_KEPT, exclude_unset=True)
    if isinstance(given, Handoff):
        parts = {"task": given.task, "status": given.status.replace("_", " ")}
        # Next steps come early, since a briefing cuts from the end.
        order = ("next_steps", "progress", "decisions", "files")
        return {
            **kept,
            "kind": "handoff",
            "content": _text(parts | {name: getattr(given, name) for name in order}),
        }
    order = ("decision", "context", "alternatives", "consequences")
    return {**kept, "kind": "decision", "content": _text({name: getattr(given, name) for name in order})}


def _text(parts: Mapping[str, str | list[str] | None]) -> str:
    """Further lines of a part are indented, so that none passes for a heading."""
    lines = []
    for name, part in parts.items():
        heading = name.replace("_", " ").capitalize()
        if isinstance(part, str):
            lines.append(f"{heading}: {part}")
        elif part:
            lines += [f"{heading}:", *(f"- {point}" for point in part)]
    return "\n".join("\n  ".join(line.strip().splitlines()) for line in lines)
