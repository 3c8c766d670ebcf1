"""Writes `methods.pyi` from the registry."""

import json
from typing import Any

from fleetmem.exchange import arguments_schema
from fleetmem.methods import positional
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.schemas.flat import Schema

_PLAIN = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "object": "Mapping[str, Any]",
}
_HEAD = """\
# Generated from the registry of operations. Do not edit.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Coroutine, Mapping, Sequence
from datetime import datetime
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, overload

from fleetmem.client import AsyncClient, Client
from fleetmem_contracts.operations.base import Operation
{imports}

_P = ParamSpec("_P")
_R = TypeVar("_R")

class _method(Generic[_P, _R]):
    def __init__(self, declared: Callable[Concatenate[Any, _P], _R]) -> None: ...
    @overload
    def __get__(self, client: Client, owner: Any = ...) -> Callable[_P, _R]: ...
    @overload
    def __get__(self, client: AsyncClient, owner: Any = ...) -> Callable[_P, Coroutine[Any, Any, _R]]: ...

def positional(operation: Operation[Any, Any]) -> list[str]: ...

class Methods:
"""


def stub() -> str:
    operations = [registry()[name] for name in sorted(registry())]
    modules = sorted({operation.result.__module__ for operation in operations})
    head = _HEAD.format(imports="\n".join(f"import {module}" for module in modules))
    return head + "\n".join(map(_declaration, operations))


def _declaration(operation: Operation[Any, Any]) -> str:
    types = {name: _type(field) for name, field in arguments_schema(operation)["properties"].items()}
    required = [f"{name}: {types.pop(name)}" for name in positional(operation)]
    optional = [f"{name}: {kind} | None = ..." for name, kind in types.items()]
    parameters = ["self", *required, *(["*", *optional] if optional else [])]
    return (
        f"    @_method\n    def {operation.name}(\n"
        + "".join(f"        {parameter},\n" for parameter in parameters)
        + f"    ) -> {operation.result.__module__}.{operation.result.__name__}:\n"
        + f"        {json.dumps(operation.description, ensure_ascii=False)}\n"
    )


def _type(field: Schema) -> str:
    if "enum" in field:
        return f"Literal{field['enum']!r}"
    if field.get("type") == "array":
        return f"Sequence[{_type(field.get('items', {}))}]"
    return (
        "datetime | str" if field.get("format") == "date-time" else _PLAIN.get(field.get("type", ""), "Any")
    )
