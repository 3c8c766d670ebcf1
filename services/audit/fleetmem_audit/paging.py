"""Reads a page of a chain, with bounded work."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Literal

from fleetmem_audit.chains import Chain
from fleetmem_audit.domain import blocks
from fleetmem_audit.domain.filters import Filter
from fleetmem_contracts.operations.audit import AuditPage, ExportAudit
from fleetmem_store.port import Record

_SEARCHED_BLOCKS = 10_000
_SEARCHED_BYTES = 32 * 2**20
_ANSWER_BYTES = 4 * 2**20
_RECORD_BYTES, _ID_BYTES = 700, 42
"""About what a record, and each memory in it, adds to an answer."""


async def read_page(chain: Chain, paging: ExportAudit, wanted: Filter) -> AuditPage:
    after, end = int(paging.cursor or 0), await chain.end()
    start = await chain.seek(lambda tip: tip.records > after and tip.latest_time >= wanted.since, end)
    return await _fill(chain.messages(start, end), 1, after, paging.limit, wanted)


async def read_page_backwards(chain: Chain, paging: ExportAudit, wanted: Filter) -> AuditPage:
    below, start = int(paging.cursor) if paging.cursor else None, 0
    if wanted.since:
        start = await chain.seek(lambda tip: tip.latest_time >= wanted.since, await chain.end())
    return await _fill(chain.messages_backwards(start, below), -1, below, paging.limit, wanted)


async def _fill(
    messages: AsyncGenerator[Record], step: Literal[1, -1], cursor: int | None, limit: int, wanted: Filter
) -> AuditPage:
    """With the records beyond the cursor, in the direction of `step`."""

    def is_beyond(number: int) -> bool:
        return cursor is None or step * (number - cursor) > 0

    page = AuditPage(records=[], next_cursor=None, unreadable_blocks=0)
    searched = searched_bytes = size = 0
    async with aclosing(messages):
        async for message in messages:
            spent = searched >= _SEARCHED_BLOCKS or searched_bytes >= _SEARCHED_BYTES
            searched, searched_bytes = searched + 1, searched_bytes + len(message.data)
            if not spent and not wanted.may_match(message.data):
                continue
            if (block := blocks.read(message.data)) is None:
                page.unreadable_blocks += 1
                continue
            for record in block.records[::step]:
                if is_beyond(record.number) and (spent or wanted.matches(record)):
                    if spent or len(page.records) == limit or size >= _ANSWER_BYTES:
                        page.next_cursor = str(record.number - step)
                        return page
                    page.records.append(record)
                    size += _RECORD_BYTES + _ID_BYTES * len(record.memories or ())
            await asyncio.sleep(0)
    return page
