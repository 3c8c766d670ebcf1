"""What the gateway keeps for one authenticated request."""

from dataclasses import dataclass

from fleetmem_contracts.callers import Caller
from fleetmem_store.keys import check_key
from fleetmem_store.store import Store


@dataclass(slots=True)
class Admission:
    caller: Caller
    store: Store
    barrier: int | None
    """At which the key worked, taken after the whole request had arrived. None: there is none that is unused."""
    running_since: float | None = None
    """When it began to count against the adaptive limit."""

    async def confirm(self) -> None:
        """Once the body has been read: checks the key again, unless that was done after the body had arrived."""
        if self.barrier is None and self.caller.key_id:
            log = self.store.log_for(self.caller.tenant)
            await check_key(log, self.caller)
            self.barrier = await log.barrier()

    async def take_barrier(self) -> int | None:
        """For one call. The next gets a new one, and so sees this one's writes.

        None for a token, whose check reads nothing: the service then takes the call's one barrier.
        """
        await self.confirm()
        barrier, self.barrier = self.barrier, None
        return barrier
