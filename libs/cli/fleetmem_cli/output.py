"""Results for a terminal. No stored text can move the cursor, or pass for a line of the result."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import click

from fleetmem_contracts.printing import literal, visible

AS_JSON = "fleetmem.json"
"""Where click's `meta` says that `--json` was given, so that an error is printed as JSON too."""
_WORD = re.compile(r"[\w.:/+@=-]+")
_EMPTY: tuple[object, ...] = (None, [], {})
_HEADLINE = ("id", "kind", "space", "occurred_at")
_DETAILS = ("author", "about", "speaker", "tags", "superseded_by", "repeats")
_USUAL = {"trust": "asserted", "status": "active"}
_FOR_MODELS = ("notice", "similar")


def _note(ctx: click.Context, _: click.Parameter, given: bool) -> bool:
    ctx.meta[AS_JSON] = given
    return given


json_option = click.option("--json", "as_json", is_flag=True, callback=_note, help="Print JSON.")


def show(result: Mapping[str, Any], as_json: bool) -> None:
    click.echo(literal(result) if as_json else "\n".join(_lines(result)))


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    for position, (name, value) in enumerate(result.items()):
        label = _word(name)
        if name == "content" and isinstance(value, str):
            yield f"{label}:"
            yield from _quoted(value)
        elif value in _EMPTY or name in _FOR_MODELS or (name, value) == ("more_rooms", 0):
            if value == [] and (position == 0 or name in ("hits", "memories", "overlaps")):
                yield f"{label}: none"
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
            yield f"{label}:"
            for each in value:
                yield from _entry(each)
        elif isinstance(value, dict) and name != "metadata":
            yield f"{label}:"
            yield from (f"  {line}" for line in _lines(value))
        else:
            yield f"{label}: {_value(name, value)}"


def _entry(entry: Mapping[str, Any]) -> Iterator[str]:
    is_memory = all(name in entry for name in (*_HEADLINE, "content"))
    for number, line in enumerate(_memory(entry) if is_memory else _lines(entry)):
        yield ("  " if number else "- ") + line


def _memory(memory: Mapping[str, Any]) -> Iterator[str]:
    words = [_word(memory[name]) for name in _HEADLINE[:-1]] + [_word(memory["occurred_at"][:10])]
    words += [_word(memory[name]) for name, usual in _USUAL.items() if memory.get(name, usual) != usual]
    words += [name for name in ("weak", "cut") if memory.get(name)]
    words += [f"{name}: {_value(name, memory[name])}" for name in _DETAILS if memory.get(name)]
    yield "  ".join(words)
    if memory["content"] is not None:
        yield from _quoted(memory["content"])
    if memory.get("later"):
        yield from _lines({"later": memory["later"]})
    if memory.get("explain"):
        yield from _lines({"score": memory["score"]})
        for signal in memory["explain"]:
            yield "  " + ", ".join(_lines(signal))


def _quoted(text: str) -> Iterator[str]:
    return (f"  | {visible(line.expandtabs(4))}" for line in re.split(r"\r?\n", text))


def _value(name: str, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_word, value))
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else literal(value)
    return visible(value) if isinstance(value, str) and name in ("detail", "reason") else _word(value)


def _word(value: object) -> str:
    """Bare where that is unambiguous, and otherwise a JSON literal."""
    written = literal(value)
    return written[1:-1] if isinstance(value, str) and _WORD.fullmatch(written[1:-1]) else written
