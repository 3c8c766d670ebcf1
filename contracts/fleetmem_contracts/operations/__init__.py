"""The registry. An operation declared in any module here is an MCP tool, a REST route and a command."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from fleetmem_contracts.operations.base import Operation


@cache
def registry() -> dict[str, Operation[Any, Any]]:
    modules = [
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    declared = (value for module in modules for value in vars(module).values())
    return {value.name: value for value in declared if isinstance(value, Operation)}
