"""Serves a service's operations. Each call is authorised, validated and screened before its handler sees it."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic

from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import Answer, Call, Use
from fleetmem_contracts.operations.base import ArgumentsT, Operation, ResultT
from fleetmem_contracts.operations.reading import Served
from fleetmem_runtime.hooks import agreement, hearing
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import screen
from fleetmem_telemetry.metrics import Counter

_DEGRADED = Counter("degraded", "Answers that lacked a stage.", "operation", "stage")
_USES: dict[str, Use] = {"reads": "lookup", "adds": "text", "destroys": "removal"}


@dataclass(frozen=True, slots=True)
class Request(Generic[ArgumentsT]):
    caller: Caller
    id: str
    arguments: ArgumentsT
    redactions: dict[str, int]
    quarantine: str | None = None
    shared: dict[str, Any] | None = None
    """Of an item in a batch: what the items just before it have read, and it need not read again."""


@dataclass(frozen=True)
class Handler(Generic[ArgumentsT, ResultT]):
    operation: Operation[ArgumentsT, ResultT]
    handle: Callable[[Request[ArgumentsT]], Awaitable[ResultT]]
    quarantines: bool = False
    """Whether it heeds `Request.quarantine`. If not, what a policy would quarantine is redacted."""

    async def perform(self, runtime: Runtime, call: Call) -> Answer:
        self.operation.authorise(call.caller)
        arguments = self.operation.arguments.parse(call.arguments, runtime.limits)
        use: Use = "memory" if self.quarantines else _USES[self.operation.effect]
        [clean] = await screen(runtime.client, call.caller, [arguments], use)
        if isinstance(clean, FleetmemError):
            raise clean
        if issubclass(self.operation.result, Served):
            await agreement(runtime.client).check()
        with hearing(runtime.client, self.operation.name, call.caller) as heard:
            result = await self.handle(
                Request(call.caller, call.request_id, clean.arguments, clean.redactions, clean.quarantine)
            )
        result = heard.reported(result) if heard else result
        for stage in {each.stage for each in getattr(result, "degraded", ())}:
            _DEGRADED.add(operation=self.operation.name, stage=stage)
        return Answer(
            result=result.model_dump(mode="json"), memories=list(dict.fromkeys(result.memory_ids()))
        )


def handlers_in(package: ModuleType, context: object) -> list[Handler[Any, Any]]:
    """Each module of the package defines `handlers(context)`."""
    names = (f"{package.__name__}.{found.name}" for found in pkgutil.iter_modules(package.__path__))
    return [handler for name in names for handler in importlib.import_module(name).handlers(context)]


def serving(runtime: Runtime, handlers: Iterable[Handler[Any, Any]]) -> AbstractAsyncContextManager[None]:
    def responder(handler: Handler[Any, Any]) -> rpc.Responder:
        return lambda data: handler.perform(runtime, Call.model_validate_json(data))

    responders = {handler.operation.name: responder(handler) for handler in handlers}
    return rpc.answering(runtime.client, runtime.tracing, runtime.service, responders)
