"""An operation as an MCP tool."""

from typing import Any

from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.schemas.flat import input_schema, output_schema


def tool(operation: Operation[Any, Any], limits: Limits) -> dict[str, Any]:
    return {
        "name": operation.name,
        "description": operation.description,
        "inputSchema": input_schema(operation.arguments, limits),
        "outputSchema": output_schema(operation.result),
        "annotations": {
            "readOnlyHint": operation.effect == "reads",
            "destructiveHint": operation.effect == "destroys",
            "idempotentHint": operation.idempotent,
            "openWorldHint": False,
        },
    }
