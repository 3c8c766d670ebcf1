"""Whom an extraction job acts for."""

from fleetmem_bus.log import Log
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.extractions import Extraction
from fleetmem_contracts.events.rooms import Room


async def room_of(log: Log, tenant: str, job: Extraction) -> str | None:
    """The name of its space, unless that is private."""
    stored = await log.last(Room, Room.subject(tenant, job.space))
    return stored.state.space.name if stored else None


async def caller_of(log: Log, tenant: str, job: Extraction) -> Caller:
    """Its principal, who keeps a room that only their key granted. Removal from the room still holds."""
    room = await room_of(log, tenant, job)
    return Caller(
        tenant=tenant,
        principal=job.principal,
        role="writer",
        origin="extracted",
        rooms=(room,) if room else (),
    )
