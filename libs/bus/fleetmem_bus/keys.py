"""Whether a key still works. Never cached, so that a revocation holds at once."""

from datetime import UTC, datetime

from fleetmem_bus.log import Log
from fleetmem_contracts.credentials import KEY_ID
from fleetmem_contracts.events.keys import Key


async def works(log: Log, tenant: str, key: Key) -> bool:
    """It does only while the keys that it was delegated through do."""
    parents = await log.each(Key, [Key.subject(tenant, each) for each in key.parents])
    now = datetime.now(UTC)
    return key.works_at(now) and all(parent.state.works_at(now) for parent in parents)


async def working_key(log: Log, tenant: str, key_id: str) -> Key | None:
    stored = await log.last(Key, Key.subject(tenant, key_id)) if KEY_ID.fullmatch(key_id) else None
    return stored.state if stored and await works(log, tenant, stored.state) else None
