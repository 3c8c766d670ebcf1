"""Background work in which tenants take turns, so that one's backlog holds up no other."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.port import Delivery, Pace

logger = logging.getLogger(__name__)

Turn = Callable[[str], Awaitable[float | None]]
"""Does a bounded piece of a tenant's work. Returns in how many seconds more is due, or None if none is left."""

_RETRY_SECONDS = 2
_ROUND_SECONDS = 300
_EVENTS_AT_ONCE = 512


class Turns:
    def __init__(
        self,
        name: str,
        turn: Turn,
        tenants: Callable[[], Awaitable[Iterable[str]]],
        round_seconds: float = _ROUND_SECONDS,
    ) -> None:
        """`tenants`: all that may have work. Each gets a turn at the start and every `round_seconds`, which also
        covers what a replica that died had in hand.
        """
        self._name = name
        self._turn = turn
        self._tenants = tenants
        self._round_seconds = round_seconds
        self._due: dict[str, float] = {}
        self._woken = asyncio.Event()

    def wake(self, tenants: Iterable[str], seconds: float = 0) -> None:
        """One that waits already keeps its place."""
        time = asyncio.get_running_loop().time() + seconds
        for tenant in tenants:
            self._due.setdefault(tenant, time)
        self._woken.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._go_round())
            while True:
                tenant = await self._next()
                if (seconds := await self._take(tenant)) is not None:
                    self._due.pop(tenant, None)
                    self.wake([tenant], seconds)

    async def run_on_events(
        self,
        runtime: Runtime,
        aggregate: str,
        pace: Pace,
        before_waking: Callable[[set[str]], Awaitable[None]] | None = None,
    ) -> None:
        """As `run`, with a consumer of LOG, named after the work, that wakes each tenant with a new event."""

        async def wake(batch: Sequence[Delivery]) -> None:
            tenants = {subjects.aggregate_of(each.subject)[1] for each in batch}
            if before_waking:
                await before_waking(tenants)
            self.wake(tenants)

        log, pattern = runtime.store.all_tenants, subjects.aggregate(aggregate, ">")
        await asyncio.gather(
            self.run(),
            log.consume(self._name, wake, runtime.tracing, batch=_EVENTS_AT_ONCE, pace=pace, pattern=pattern),
        )

    async def _take(self, tenant: str) -> float | None:
        try:
            return await self._turn(tenant)
        except FleetmemError as error:
            self._warn(error, tenant=tenant)
        except Exception:
            logger.exception("Background work failed", extra={"work": self._name})
        return _RETRY_SECONDS

    async def _next(self) -> str:
        while True:
            self._woken.clear()
            tenant = min(self._due, key=self._due.__getitem__, default=None)
            if tenant and self._due[tenant] <= asyncio.get_running_loop().time():
                del self._due[tenant]
                return tenant
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._due[tenant] if tenant else None):
                    await self._woken.wait()

    async def _go_round(self) -> None:
        while True:
            try:
                self.wake(await self._tenants())
                await asyncio.sleep(self._round_seconds)
            except FleetmemError as error:
                self._warn(error)
                await asyncio.sleep(_RETRY_SECONDS)

    def _warn(self, error: FleetmemError, **about: str) -> None:
        logger.warning(
            "Background work must wait", extra={"work": self._name, "cause": error.detail, **about}
        )
