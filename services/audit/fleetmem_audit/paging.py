"""Reads a page of a chain, with bounded work."""

import asyncio
from contextlib import aclosing

from fleetmem_audit.chains import Chain
from fleetmem_audit.domain import blocks
from fleetmem_audit.domain.filters import Filter
from fleetmem_contracts.operations.audit import AuditPage, ExportAudit

_SEARCHED_BLOCKS = 10_000
_SEARCHED_BYTES = 32 * 2**20
_ANSWER_BYTES = 4 * 2**20
_RECORD_BYTES, _ID_BYTES = 700, 42
"""About what a record, and each memory in it, adds to an answer."""


async def read_page(chain: Chain, paging: ExportAudit, wanted: Filter) -> AuditPage:
    after, end = int(paging.cursor or 0), await chain.end()
    start = await chain.seek(lambda tip: tip.records > after and tip.latest_time >= wanted.since, end)
    page = AuditPage(records=[], next_cursor=None, unreadable_blocks=0)
    searched = searched_bytes = size = 0
    async with aclosing(chain.messages(start, end)) as messages:
        async for message in messages:
            searched, searched_bytes = searched + 1, searched_bytes + len(message.data)
            spent = searched >= _SEARCHED_BLOCKS or searched_bytes >= _SEARCHED_BYTES
            if not spent and not wanted.may_match(message.data):
                continue
            if (block := blocks.read(message.data)) is None:
                page.unreadable_blocks += 1
                continue
            for record in block.records:
                if record.number > after and wanted.matches(record):
                    if len(page.records) == paging.limit or size >= _ANSWER_BYTES:
                        page.next_cursor = str(record.number - 1)
                        return page
                    page.records.append(record)
                    size += _RECORD_BYTES + _ID_BYTES * len(record.memories or ())
            if spent and message.seq < end and block.tip.records > after:
                page.next_cursor = str(block.tip.records)
                return page
            await asyncio.sleep(0)
    return page
