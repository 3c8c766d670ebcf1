"""What an outage tells the caller about trying again."""

from collections.abc import Mapping
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.base import Operation


def is_repeatable(operation: Operation[Any, Any], arguments: Mapping[str, Any]) -> bool:
    if operation.is_repeatable:
        return True
    items = arguments.get("items")
    parts = items if isinstance(items, list) else [arguments]
    return all(isinstance(part, Mapping) and part.get("idempotency_key") for part in parts)


def advised(error: FleetmemError, safe: bool) -> FleetmemError:
    """Only a safe retry gets `retry_after`, since HTTP clients act on it unasked."""
    if error.code != "unavailable":
        return error
    if safe:
        return FleetmemError(error.code, f"{error.detail} A retry is safe.", error.retry_after or 1)
    return FleetmemError(
        error.code, f"{error.detail} A retry is not safe: the call may have taken effect, so check first."
    )
