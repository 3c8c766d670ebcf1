"""Request bodies, read as JSON that every service can hold unchanged."""

import codecs
import math
import re
from typing import Any

from pydantic_core import from_json

from fleetmem_contracts.errors import FleetmemError

MAX_DEPTH = 100
"""Above the deepest metadata that can be configured, and below what a service's parser refuses."""
_POSITION = re.compile(r" at line \d+ column \d+$")


def without_bom(body: bytes) -> bytes:
    return body.removeprefix(codecs.BOM_UTF8)


def parse_object(body: bytes) -> dict[str, Any]:
    """An empty body is an empty object."""
    try:
        document = from_json(without_bom(body).strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise _unreadable(str(error)) from None
    if not isinstance(document, dict):
        raise FleetmemError("invalid", "body: must be a JSON object. Correct that and call again.")
    _check(document)
    return document


def _check(document: dict[str, Any]) -> None:
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        below = []
        for node in level:
            for value in node.values() if type(node) is dict else node:
                kind = type(value)
                if kind is dict or kind is list:
                    below.append(value)
                elif (kind is int and value.bit_length() > 64) or (kind is float and math.isinf(value)):
                    raise _out_of_range()
        if not below:
            return
        level = below
    raise _too_deep()


def _unreadable(cause: str) -> FleetmemError:
    if cause.startswith("recursion limit"):
        return _too_deep()
    if cause.startswith("number out of range"):
        return _out_of_range()
    position = found[0] if (found := _POSITION.search(cause)) else ""
    return FleetmemError(
        "invalid",
        f"body: not valid JSON{position}. Send UTF-8, with no NaN, Infinity or half of a surrogate pair.",
    )


def _too_deep() -> FleetmemError:
    return FleetmemError("too_large", f"The body is nested past the limit of {MAX_DEPTH} levels. Flatten it.")


def _out_of_range() -> FleetmemError:
    return FleetmemError("invalid", "body: a number does not fit in 64 bits. Send it as a string.")
