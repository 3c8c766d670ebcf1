"""Reads that are complete, or raise."""

from collections.abc import Iterator, Sequence
from typing import Any

from fleetmem.client import Client
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import Degradation, MemoryView


def all_memories(client: Client, **filters: Any) -> Iterator[MemoryView]:
    """Every page of `list_memories`, newest first."""
    cursor = None
    while True:
        page = client.list_memories(limit=100, cursor=cursor, **filters)
        require_complete(page.degraded)
        yield from page.memories
        if (cursor := page.next_cursor) is None:
            return


def require_complete(degraded: Sequence[Degradation]) -> None:
    if degraded:
        causes = "; ".join(f"{each.stage}: {each.reason}" for each in degraded)
        raise FleetmemError("unavailable", f"The answer would be incomplete ({causes}). A retry is safe.", 1)
