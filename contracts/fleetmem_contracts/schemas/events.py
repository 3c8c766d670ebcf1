"""The events of LOG as JSON Schema."""

import importlib
import pkgutil

from fleetmem_contracts import events
from fleetmem_contracts.events.envelope import Event, State
from fleetmem_contracts.schemas.flat import Schema


def aggregates() -> list[type[State]]:
    """Every state that a module of `events` declares."""
    found = pkgutil.iter_modules(events.__path__, f"{events.__name__}.")
    declared = (value for each in found for value in vars(importlib.import_module(each.name)).values())
    states = (value for value in declared if isinstance(value, type) and issubclass(value, State))
    return list(dict.fromkeys(state for state in states if hasattr(state, "aggregate")))


def event_schemas() -> dict[str, Schema]:
    """One for each aggregate, by a name such as `memory.v1`. It admits every event of that aggregate."""
    shapes: dict[str, list[type[State]]] = {}
    for state in aggregates():
        shapes.setdefault(state.aggregate, []).append(state)
    return {f"{name}.v{states[0].event_version()}": _schema(name, states) for name, states in shapes.items()}


def _schema(aggregate: str, states: list[type[State]]) -> Schema:
    options: list[Schema] = []
    definitions: Schema = {}
    for state in states:
        option = Event[state].model_json_schema(mode="serialization")  # type: ignore[valid-type]
        definitions |= option.pop("$defs")
        option["properties"]["type"] = {"type": "string", "enum": list(map(state.event_type, state.verbs))}
        options.append(option)
    schema = options[0] if len(options) == 1 else {"anyOf": options}
    return {**schema, "title": f"An event of a {aggregate}", "$defs": definitions}
