"""Writes the TypeScript client's types and methods from the OpenAPI document."""

import json
from collections.abc import Iterator
from typing import Any

from fleetmem.exchange import key_place
from fleetmem_contracts.operations import registry
from fleetmem_contracts.schemas.flat import Schema

_PLAIN = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
_MODULE = """\
// Generated from contracts/openapi.json by `make generate`. Do not edit.
import type {{ CallOptions, Rules }} from "./options.js";

export type Problem = {problem};

{types}

export const RULES: ReadonlyMap<string, Rules> = new Map<string, Rules>([
{rules}
]);

export abstract class Methods {{
  abstract call(name: string, args?: object, options?: CallOptions): Promise<unknown>;

{methods}
}}
"""


def operations(document: dict[str, Any]) -> str:
    types, rules, methods = [], [], []
    for name in sorted(registry()):
        route = document["paths"][f"/v1/{name}"]["post"]
        arguments, result = _schema(route["requestBody"]), _schema(route["responses"]["200"])
        title = name.title().replace("_", "")
        types += [
            f"export type {title}Arguments = {_type(arguments, is_argument=True)};",
            f"export type {title}Result = {_type(result, is_argument=False)};",
        ]
        rules.append(f'  ["{name}", {json.dumps(_rules(name))}],')
        default = "" if route["requestBody"]["required"] else " = {}"
        methods.append(
            f"  {_comment(route['description'])}\n"
            f"  {name}(args: {title}Arguments{default}, options?: CallOptions): Promise<{title}Result> {{\n"
            f'    return this.call("{name}", args, options) as Promise<{title}Result>;\n'
            "  }"
        )
    return _MODULE.format(
        problem=_type(_schema(document["components"]["responses"]["Problem"]), is_argument=False),
        types="\n\n".join(types),
        rules="\n".join(rules),
        methods="\n\n".join(methods),
    )


def _schema(body: dict[str, Any]) -> Schema:
    (content,) = body["content"].values()
    return dict(content["schema"])


def _rules(name: str) -> dict[str, object]:
    """What the Python client's retries go by, which is not in OpenAPI."""
    operation = registry()[name]
    place = key_place(operation)
    keys = {"keyed": place.in_arguments, "keyedItems": place.in_items_of}
    return {"seconds": operation.seconds, "idempotent": operation.is_repeatable} | {
        rule: value for rule, value in keys.items() if value
    }


def _type(schema: Schema, *, is_argument: bool, indent: str = "") -> str:
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    kind = schema.get("type")
    if kind is None:
        return "unknown"
    if isinstance(kind, list):
        return " | ".join(
            _type(schema | {"type": each}, is_argument=is_argument, indent=indent) for each in kind
        )
    if kind == "array":
        item = _type(schema.get("items", {}), is_argument=is_argument, indent=indent)
        return f"{'ReadonlyArray' if is_argument else 'Array'}<{item}>"
    if kind == "object":
        return _object(schema, is_argument, indent)
    is_time = is_argument and (kind, schema.get("format")) == ("string", "date-time")
    return "Date | string" if is_time else _PLAIN[kind]


def _object(schema: Schema, is_argument: bool, indent: str) -> str:
    if schema.get("properties"):
        return "{\n" + "".join(_members(schema, is_argument, indent + "  ")) + indent + "}"
    values = schema.get("additionalProperties", True)
    if isinstance(values, bool):
        return f"Record<string, {'unknown' if values else 'never'}>"
    return f"Record<string, {_type(values, is_argument=is_argument, indent=indent)}>"


def _members(schema: Schema, is_argument: bool, indent: str) -> Iterator[str]:
    for name, field in schema["properties"].items():
        if "description" in field:
            yield f"{indent}{_comment(field['description'])}\n"
        kind = _type(field, is_argument=is_argument, indent=indent)
        if name in schema.get("required", ()):
            yield f"{indent}{name}: {kind};\n"
        else:
            # Null means omitted, so a result's `next_cursor` can be passed on as it is.
            yield f"{indent}{name}?: {kind}{' | null | undefined' if is_argument else ''};\n"


def _comment(text: str) -> str:
    return "/** " + " ".join(text.split()).replace("*/", "*\\/") + " */"
