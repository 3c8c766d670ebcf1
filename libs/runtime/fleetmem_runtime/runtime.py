"""What a service is given."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from nats.aio.client import Client

from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.limits import Limits
from fleetmem_runtime.settings import ProcessSettings
from fleetmem_store.store import Store
from fleetmem_telemetry.tracing import Tracing

T = TypeVar("T")


class Shared:
    """Things that services in one process open once, such as a model or an embedded index."""

    def __init__(self, stack: AsyncExitStack) -> None:
        self._stack = stack
        self._opened: dict[str, object] = {}

    async def get(self, name: str, opening: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        if name not in self._opened:
            self._opened[name] = await self._stack.enter_async_context(opening())
        return cast(T, self._opened[name])


@dataclass(frozen=True)
class Runtime:
    service: str
    client: Client
    store: Store
    hasher: Hasher
    limits: Limits
    settings: ProcessSettings
    tracing: Tracing
    shared: Shared


@asynccontextmanager
async def in_background(*jobs: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs jobs until it is left. One that fails ends the process, for its supervisor to restart."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        yield
        for task in tasks:
            task.cancel()


Service = Callable[[Runtime], AbstractAsyncContextManager[None]]
"""An entry point in `fleetmem.services`. It serves between entering and leaving."""
