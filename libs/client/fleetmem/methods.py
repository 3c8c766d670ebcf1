"""A method for each operation in the registry. `methods.pyi`, which is generated, gives their types."""

from collections.abc import Callable
from typing import Any

from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.base import Operation


def positional(operation: Operation[Any, Any]) -> list[str]:
    """The required arguments, in the order in which a method or a command takes them."""
    return [name for name, field in operation.arguments.model_fields.items() if field.is_required()]


class Methods:
    _perform: Callable[[Operation[Any, Any], dict[str, Any]], Any]


def _method(operation: Operation[Any, Any]) -> Callable[..., Any]:
    names = positional(operation)

    def method(self: Methods, /, *values: Any, **arguments: Any) -> Any:
        leading = dict(zip(names, values, strict=False))
        if len(values) > len(names) or leading.keys() & arguments.keys():
            raise TypeError(f"{operation.name}() takes ({', '.join(names)}) once, and the rest by keyword")
        return self._perform(operation, leading | arguments)

    method.__name__ = method.__qualname__ = operation.name
    method.__doc__ = operation.description
    return method


for _operation in registry().values():
    setattr(Methods, _operation.name, _method(_operation))
