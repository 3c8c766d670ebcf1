"""Pages through the lexical index, newest first, and through the gate."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import Degradation
from fleetmem_index.ports import Filter
from fleetmem_retrieval.arms import StageFailed
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.gate import Judged

_MAX_EXAMINED = 2_000
_MAX_BYTES = 4 * 2**20


@dataclass(frozen=True, slots=True)
class Page:
    memories: list[Judged]
    next_cursor: str | None
    degraded: list[Degradation]
    beyond: Sequence[str] = ()
    """Ids that went through `admit`, and that belong to a later page."""


async def newest(
    context: Context,
    tenant: str,
    where: Filter,
    admit: Callable[[str], Awaitable[Judged | None]],
    limit: int,
    cursor: str | None = None,
) -> Page:
    """A page is short, and has a cursor, where its text is large or the gate turned many away."""
    before = _position(cursor)
    memories: list[Judged] = []
    size = examined = 0
    try:
        reading = await context.lexical.reading(tenant, where.spaces)
        while True:
            older = replace(where, ranges={**where.ranges, "order": (None, before and before - 1)})
            matches = await reading.ask(reading.index.newest(older, limit + 1))
            for match, judged in zip(
                matches, await asyncio.gather(*(admit(each.id) for each in matches)), strict=True
            ):
                if (judged and (len(memories) == limit or size > _MAX_BYTES)) or examined > _MAX_EXAMINED:
                    beyond = [each.id for each in matches if each.order <= match.order]
                    return Page(memories, str(before), reading.lag, beyond)
                before, examined = match.order, examined + 1
                if judged:
                    memories.append(judged)
                    size += len(judged.memory.text.model_dump_json().encode())
            if len(matches) <= limit:
                return Page(memories, None, reading.lag)
    except StageFailed as failure:
        raise FleetmemError(
            "unavailable", f"The keyword index failed. {failure.degradation.reason}"
        ) from None


def _position(cursor: str | None) -> int | None:
    if cursor is None:
        return None
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 15 and int(cursor)):
        raise FleetmemError("invalid", "cursor: must be a next_cursor from the page before.")
    return int(cursor)
