"""Prints the entry points, commands and Python names of the fleetmem that is installed beside this Python."""

import importlib
import inspect
import json
from importlib.metadata import distribution

import click
from pydantic import BaseModel

DOCUMENTED = {
    "fleetmem": ("Client", "AsyncClient", "FleetmemError"),
    "fleetmem.chat": ("with_memory",),
    "fleetmem.langchain": ("FleetmemChatHistory",),
    "fleetmem.langgraph": ("FleetmemStore",),
    "fleetmem.paging": ("all_memories",),
    "fleetmem.publisher": ("Publisher",),
    "fleetmem_contracts.hooks": ("HookRequest", "HookResponse", "HookVerdict"),
    "fleetmem_contracts.skills": ("signed_bytes",),
}
_PROTOCOLS = ("__init__", "__enter__", "__exit__", "__aenter__", "__aexit__")


def commands(command, name):
    """A command's parameters are by spelling, and its arguments by position."""
    parameters, context = {}, click.Context(command)
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        info = each.to_info_dict()
        kind = info["type"]
        described = {
            "required": each.required,
            "takes a value": not info.get("is_flag"),
            "schema": {
                "type": {"Int": "integer", "Float": "number"}.get(
                    kind["param_type"].removesuffix("Range"), ["string", "number"]
                ),
                "enum": kind.get("choices"),
                "minimum": kind.get("min"),
                "maximum": kind.get("max"),
                "default": info["default"] if isinstance(info["default"], str | int | float) else None,
            },
            **({"repeats": True} if each.multiple or each.nargs == -1 else {}),
            **({"variable": each.envvar} if each.envvar else {}),
        }
        described["schema"] = {
            word: value for word, value in described["schema"].items() if value is not None
        }
        spellings = (
            [f"argument {arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts
        )
        parameters |= dict.fromkeys(spellings, described)
    yield name, parameters
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, child), f"{name} {child}")


def callables(name, value):
    if inspect.isclass(value):
        for member in dir(value):
            owner = next((each for each in value.__mro__ if member in vars(each)), object)
            if owner.__module__.startswith("fleetmem") and (member in _PROTOCOLS or member[0] != "_"):
                yield from callables(f"{name}.{member}", getattr(value, member))
    elif callable(value):
        parameters = dict(
            _parameter(*each) for each in enumerate(inspect.signature(value).parameters.values())
        )
        yield name, {"async": inspect.iscoroutinefunction(value), "parameters": parameters}
    else:
        yield name, {"parameters": {}}


def _parameter(position, parameter):
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return parameter.kind.description, {"required": False}
    described = {"required": parameter.default is parameter.empty}
    if parameter.kind != parameter.KEYWORD_ONLY:
        described["position"] = position
    if not described["required"]:
        described["default"] = repr(parameter.default)
    return str(position) if parameter.kind == parameter.POSITIONAL_ONLY else parameter.name, described


def main():
    installed = distribution("fleetmem")
    entry_points = {f"{each.group}: {each.name}": each.load() for each in installed.entry_points}
    functions, models = {}, {}
    for module, names in DOCUMENTED.items():
        for name in names:
            value = getattr(importlib.import_module(module), name)
            if inspect.isclass(value) and issubclass(value, BaseModel):
                models[name] = value.model_json_schema()
            else:
                functions |= callables(f"{module}.{name}", value)
    description = {
        "entry points": list(entry_points),
        "extras": installed.metadata.get_all("Provides-Extra"),
        "commands": dict(commands(entry_points["console_scripts: fleetmem"], "fleetmem")),
        "functions": functions,
        "models": models,
    }
    print(json.dumps(description))


if __name__ == "__main__":
    main()
