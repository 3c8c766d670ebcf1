"""An operation as a command."""

import codecs
import json
import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from fleetmem.exchange import arguments_schema
from fleetmem.methods import positional
from fleetmem_cli import gateway
from fleetmem_cli.output import json_option, show
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.schemas.flat import Schema
from fleetmem_contracts.schemas.reference import default_of

_MAX_INPUT_BYTES = 24 * 2**20
"""The largest request that a gateway can be set to take, in UTF-16."""
_NEGATIVE = re.compile(r"-\d*\.?\d+")
_NUMBERS: dict[str, click.ParamType[Any]] = {"integer": click.INT, "number": click.FLOAT}


class _WithNumbers(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space keeps a negative number from being read as an option.
        return super().parse_args(ctx, [f" {word}" if _NEGATIVE.fullmatch(word) else word for word in args])


def command_for(operation: Operation[Any, Any]) -> click.Command:
    fields: dict[str, Schema] = arguments_schema(operation)["properties"]
    required = positional(operation)

    def run(as_json: bool, words_: Sequence[str] = (), **options: Any) -> None:
        given = {name: value for name, value in options.items() if value not in (None, ())}
        given |= _placed(words_, {name: fields[name] for name in required if name not in given})
        arguments = {name: _read(name, fields[name], value) for name, value in given.items()}
        with gateway.client(operation.role) as client:
            result = client.call(operation.name, **arguments)
        show(result, as_json)
        if result.get("ok") is False or any(each.get("error") for each in result.get("results", ())):
            sys.exit(1)

    parameters: list[click.Parameter] = [_option(name, fields) for name in fields]
    if required:
        usage = " ".join(name.upper() + "..." * _is_words(fields[name]) for name in required)
        parameters.append(click.Argument(["words_"], nargs=-1, metavar=usage))
    name = operation.name.replace("_", "-")
    kind = _WithNumbers if any(fields[each].get("type") in _NUMBERS for each in required) else click.Command
    return json_option(kind(name, callback=run, params=parameters, help=operation.description))


def _is_json(field: Schema) -> bool:
    return field.get("items", field).get("type", "object") in ("object", "array")


def _is_words(field: Schema) -> bool:
    return field.get("type") == "array" and not _is_json(field)


def _option(name: str, fields: dict[str, Schema]) -> click.Option:
    field = fields[name]
    each, flag = field.get("items", field), f"--{name.replace('_', '-')}"
    notes = [field.get("description", "")]
    if field.get("type") == "boolean":
        flags = f"{flag}/--no-{flag[2:]}" if field.get("default") is not False else flag
        return click.Option([flags, name], is_flag=True, default=None, help=notes[0])
    spellings = [flag]
    if _is_words(field):
        notes.append("Repeat it for several.")
        spellings += [flag[:-1]] * (name.endswith("s") and name[:-1] not in fields)
    if "enum" in each:
        notes.append(f"One of: {', '.join(map(str, each['enum']))}.")
    if default := default_of(field):
        notes.append(f"Default: {default.strip('`')}.")
    return click.Option(
        [*spellings, name],
        multiple=_is_words(field),
        type=_NUMBERS.get(each.get("type", ""), click.STRING),
        metavar="JSON" if _is_json(field) else "TIME" if each.get("format") == "date-time" else None,
        help=" ".join(notes).strip(),
    )


def _placed(words: Sequence[str], wanted: dict[str, Schema]) -> dict[str, Any]:
    """Gives the words to the required arguments that no option gave. A list takes all that are spare."""
    left = list(words)
    placed: dict[str, Any] = {}
    for position, (name, field) in enumerate(wanted.items(), 1):
        if not left and _takes_input(name, field) and sys.stdin and not sys.stdin.isatty():
            left = ["-"]
        if not left:
            raise click.UsageError(f"{name.upper()} is missing.")
        if _is_words(field):
            count = max(len(left) - (len(wanted) - position), 1)
            placed[name], left = left[:count], left[count:]
        else:
            placed[name] = _NUMBERS.get(field.get("type", ""), click.STRING)(left.pop(0))
    if left:
        raise click.UsageError("There are too many arguments. Put text with spaces in quotes.")
    return placed


def _takes_input(name: str, field: Schema) -> bool:
    return name in ("content", "query") or _is_json(field)


def _read(name: str, field: Schema, value: Any) -> Any:
    if value == "-" and _takes_input(name, field):
        value = _standard_input()
    return _parsed(name, value, field.get("type") == "array") if _is_json(field) else value


def _standard_input() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise FleetmemError("too_large", f"Standard input is past the limit of {_MAX_INPUT_BYTES:,} bytes.")
    try:
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise FleetmemError("invalid", f"Standard input is not UTF-8, at byte {error.start:,}.") from None
    return text.replace("\r\n", "\n").removesuffix("\n")


def _parsed(name: str, text: str, is_list: bool) -> Any:
    """A list may also be JSON Lines."""
    before = 0
    try:
        if not is_list or text.lstrip().startswith("["):
            return json.loads(text)
        items = []
        for line in text.split("\n"):
            items += [json.loads(line)] if line.strip() else []
            before += 1
        return items
    except json.JSONDecodeError as error:
        raise FleetmemError(
            "invalid", f"{name}: not JSON at line {before + error.lineno}: {error.msg}."
        ) from None
    except (RecursionError, ValueError):
        raise FleetmemError("too_large", f"{name}: nested too deeply, or a number is too long.") from None
