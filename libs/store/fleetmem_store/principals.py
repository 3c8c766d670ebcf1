"""Whether a tenant has a principal. One that comes by a token is known only by what it has done."""

import re
from contextlib import aclosing

from fleetmem_contracts import subjects
from fleetmem_contracts.chat_model import MODEL
from fleetmem_store.keys import keys_of
from fleetmem_store.log import Log

_EVENTS_SEARCHED = 20_000


async def has_principal(log: Log, principal: str) -> bool:
    """By its keys, and by the tenant's latest events."""
    if principal == MODEL or any(key.principal == principal for key in await keys_of(log)):
        return True
    mention, searched = re.compile(rf'"(?:actor|author)":"{re.escape(principal)}"'.encode()), 0
    async with aclosing(log.scan_backwards(subjects.aggregate("*", log.tenant, ">"))) as records:
        async for record in records:
            if mention.search(record.data):
                return True
            if (searched := searched + 1) == _EVENTS_SEARCHED:
                break
    return False
