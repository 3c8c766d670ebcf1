"""Every transport authenticates a request with `admit`, and performs its operations with `call`."""

import hmac
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import Any

from opentelemetry.trace import SpanKind

from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.credentials import Credential
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.ids import MEMORY_ID
from fleetmem_contracts.messages import Answer, Call
from fleetmem_contracts.operations import registry
from fleetmem_gateway.domain.capacity import Capacity
from fleetmem_gateway.domain.rates import Rates
from fleetmem_gateway.domain.retries import advised, is_repeatable
from fleetmem_gateway.recorder import CALLS, Recorder, Visit, new_request_id
from fleetmem_gateway.tokens import Tokens
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.keys import works

logger = logging.getLogger(__name__)

ReadArguments = Callable[[], Awaitable[dict[str, Any]]]


def at_hand(arguments: dict[str, Any]) -> ReadArguments:
    """For arguments that need no reading."""

    async def read() -> dict[str, Any]:
        return arguments

    return read


class Dispatcher:
    """Whatever it raises is a `FleetmemError` that has been recorded or counted."""

    def __init__(self, runtime: Runtime, recorder: Recorder, max_calls: int, tokens: Tokens | None) -> None:
        self._tokens = tokens
        self._runtime = runtime
        self._recorder = recorder
        self._rates = Rates(runtime.limits.max_requests_per_second)
        self._everyone = Capacity(max_calls)
        self._each = Capacity(max_calls // 2)

    @asynccontextmanager
    async def admit(self, authorization: str, name: str = "") -> AsyncIterator[Caller]:
        """Authenticates, and holds a place for the caller. Comes before any of the body is read."""
        visit = Visit.of(name)
        with ExitStack() as places:
            try:
                places.enter_context(self._everyone.place())
                caller, is_working = await self._identify(authorization)
                visit = Visit.of(name, caller)
                if not is_working:
                    raise FleetmemError(
                        "unauthenticated", "That key is revoked or has expired. Ask for another."
                    )
                places.enter_context(self._each.place((caller.tenant, caller.principal)))
            except FleetmemError as error:
                self._recorder.count(visit, error.code)
                raise advised(error, safe=True) from None
            yield caller

    async def call(
        self, caller: Caller, name: str, read: ReadArguments, traceparent: str | None
    ) -> dict[str, Any]:
        """Limits, authorises, performs and records. Nothing is answered before its record is durable."""
        self.pace(caller, name)
        visit, request_id = Visit.of(name, caller), new_request_id()
        parent = {"traceparent": traceparent} if traceparent else {}
        with (
            self._runtime.tracing.span(f"gateway {visit.operation}", parent=parent, kind=SpanKind.SERVER),
            CALLS.timing(operation=visit.operation),
        ):
            memories: list[str] = []
            safe = True
            try:
                try:
                    if (operation := registry().get(name)) is None:
                        raise FleetmemError("not_found", "No operation has that name. /docs lists them.")
                    arguments = await read()
                    if isinstance(target := arguments.get("id"), str) and MEMORY_ID.fullmatch(target):
                        memories.append(target)
                    operation.authorise(caller)
                    safe = is_repeatable(operation, arguments)
                    call = Call(caller=caller, request_id=request_id, arguments=arguments)
                    answer = await rpc.ask(
                        self._runtime.client, operation.service, name, call, Answer, operation.seconds
                    )
                except Exception as error:  # noqa: BLE001 (a request's edge)
                    refusal = _as_refusal(error)
                    await self._recorder.write(visit.record(request_id, refusal.code, memories))
                    raise refusal from None
                except BaseException:
                    # Only a shutdown that has run out of time cancels a call; a client's leaving does not.
                    self._recorder.hold(visit.record(request_id, "unavailable", memories))
                    raise
                await self._recorder.write(visit.record(request_id, "ok", memories + answer.memories))
            except FleetmemError as error:
                raise advised(error, safe) from None
            return answer.result

    def pace(self, caller: Caller, name: str = "") -> None:
        """Charges one request to the principal."""
        if wait := self._rates.take((caller.tenant, caller.principal), time.monotonic()):
            self._recorder.count(Visit.of(name, caller), "rate_limited")
            rate = self._runtime.limits.max_requests_per_second
            raise FleetmemError(
                "rate_limited",
                f"You are past the limit of {rate:,g} requests a second (FLEETMEM_MAX_REQUESTS_PER_SECOND). "
                "Nothing was done: wait, then call again.",
                retry_after=max(round(wait, 3), 0.001),
            )

    async def record_malformed(self, caller: Caller, name: str, outcome: str) -> None:
        """For a request that its transport could not turn into a call."""
        self.pace(caller, name)
        visit = Visit.of(name, caller)
        CALLS.outcomes.add(operation=visit.operation, outcome=outcome)
        try:
            await self._recorder.write(visit.record(new_request_id(), outcome))
        except FleetmemError as error:
            raise advised(error, safe=True) from None

    async def _identify(self, authorization: str) -> tuple[Caller, bool]:
        """Whose key it is, and whether it still works. Behind a new barrier, so a revocation holds at once."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (credential := Credential.parse(token.strip())):
            tenant, log = credential.tenant, self._runtime.store.log_for(credential.tenant)
            stored = await log.last(Key, Key.subject(tenant, credential.key_id))
            if stored and hmac.compare_digest(stored.state.digest, credential.digest):
                return stored.state.caller(tenant), await works(log, stored.state)
        elif scheme.lower() == "bearer" and self._tokens:
            return await self._tokens.caller(token.strip()), True
        raise FleetmemError("unauthenticated", "Send a valid key, as `Authorization: Bearer <key>`.")


def _as_refusal(error: Exception) -> FleetmemError:
    if isinstance(error, FleetmemError):
        return error
    logger.error("A call failed", exc_info=error)
    return FleetmemError("unavailable", "The gateway failed; its log has the cause.")
