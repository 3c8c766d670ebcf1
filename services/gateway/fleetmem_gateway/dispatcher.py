"""Every transport authenticates a request with `admit`, and performs its operations with `call`."""

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from typing import Any

from opentelemetry.trace import SpanKind

from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.ids import MEMORY_ID
from fleetmem_contracts.messages import Answer, Call
from fleetmem_contracts.operations import registry
from fleetmem_gateway.admission import Admission
from fleetmem_gateway.authentication import identify
from fleetmem_gateway.bodies import Body
from fleetmem_gateway.body_budget import BodyBudget
from fleetmem_gateway.domain.capacity import TOO_MANY, Capacity
from fleetmem_gateway.domain.overload import AdaptiveLimit, Overloaded, is_interactive
from fleetmem_gateway.domain.retries import advised, is_repeatable
from fleetmem_gateway.pacing import Pacing
from fleetmem_gateway.recorder import CALLS, Recorder, Visit, new_request_id, target_of
from fleetmem_gateway.right_of_way import RightOfWay
from fleetmem_gateway.settings import GatewaySettings
from fleetmem_gateway.tokens import Tokens
from fleetmem_gateway.url_options import PLAIN, UrlOptions
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.shares import Shares
from fleetmem_store.keys import dead_key
from fleetmem_telemetry.metrics import Gauge

logger = logging.getLogger(__name__)

_LIMIT = Gauge("call_limit", "The interactive calls that a gateway admits at once, as it has adapted.")
_OPERATOR_RESERVE = 16

ReadArguments = Callable[[], Awaitable[dict[str, Any]]]


def at_hand(arguments: dict[str, Any]) -> ReadArguments:
    """For arguments that need no reading."""

    async def read() -> dict[str, Any]:
        return arguments

    return read


class Dispatcher:
    """Whatever it raises is a `FleetmemError` that has been recorded or counted."""

    def __init__(
        self, runtime: Runtime, recorder: Recorder, settings: GatewaySettings, tokens: Tokens | None
    ) -> None:
        self._tokens = tokens
        self._runtime = runtime
        self._url = settings.own_url
        self._recorder = recorder
        self._pacing = Pacing(runtime.store, runtime.limits.max_requests_per_second)
        self._tenants = Shares(settings.max_calls_in_flight, TOO_MANY)
        self._reserve = Capacity(_OPERATOR_RESERVE)
        self._bodies = BodyBudget(settings.max_bytes_in_flight, runtime.limits.max_request_bytes)
        self._right_of_way = RightOfWay()
        self._each = Capacity(settings.max_calls_in_flight // 2)
        self._interactive = AdaptiveLimit(settings.target_call_seconds)
        _LIMIT.set(self._interactive.limit)

    @asynccontextmanager
    async def admit(
        self, authorization: str, name: str = "", body: Body | None = None
    ) -> AsyncIterator[Admission]:
        """Authenticates, and holds a place for the caller. Comes before a large or slow body is read."""
        caller = None
        with ExitStack() as places:
            try:
                caller, is_working, barrier = await identify(self._runtime.store, self._tokens, authorization)
                if not is_working:
                    raise dead_key()
                await self._pacing.read_quota(caller.tenant, barrier)
                places.enter_context(self._each.place(_holder(caller)))
                places.enter_context(self._place(caller))
                if body:
                    places.enter_context(body.charged_to(self._bodies, caller.tenant))
            except FleetmemError as error:
                self._recorder.count(Visit.of(name, caller), error.code)
                raise advised(error, safe=True) from None
            admission = Admission(caller, self._runtime.store, None if body and body.is_late else barrier)
            try:
                yield admission
            finally:
                if admission.running_since is not None:
                    seconds = time.monotonic() - admission.running_since
                    self._interactive.leave(_holder(caller), seconds, _party(caller))
                    _LIMIT.set(self._interactive.limit)

    def reserve(self, admission: Admission, name: str) -> None:
        """For a transport that refuses an overload in its own way, before `call` would."""
        try:
            self._start(admission, name)
        except Overloaded as error:
            self._recorder.count(Visit.of(name, admission.caller), error.code)
            raise advised(error, safe=True) from None

    async def call(
        self,
        admission: Admission,
        name: str,
        read: ReadArguments,
        traceparent: str | None,
        options: UrlOptions = PLAIN,
    ) -> Answer:
        """Limits, authorises, performs and records. Nothing is answered before its record is durable."""
        caller = admission.caller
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
                    self._start(admission, name)
                    async with self._right_of_way.turn(caller.tenant, operation) as has_waited:
                        if has_waited:
                            admission.barrier = None
                        barrier = await admission.take_barrier()
                        operation.authorise(caller)
                        safe = is_repeatable(operation, arguments)
                        call = Call(
                            caller=caller,
                            request_id=request_id,
                            arguments=arguments,
                            barrier=barrier,
                            compact=options.compact,
                            default_space=options.space,
                            gateway_url=self._url,
                        )
                        answer = await rpc.ask(
                            self._runtime.client, operation.service, name, call, Answer, operation.seconds
                        )
                except Overloaded as error:
                    self._recorder.tally(visit, error.code)
                    raise
                except Exception as error:  # noqa: BLE001 (a request's edge)
                    refusal = _as_refusal(error)
                    await self._recorder.write(visit.record(request_id, refusal.code, memories))
                    raise refusal from None
                except BaseException:
                    # Only a shutdown that has run out of time cancels a call; a client's leaving does not.
                    self._recorder.submit(visit.record(request_id, "unavailable", memories))
                    raise
                named, target = memories + answer.memories, target_of(operation, arguments)
                await self._recorder.write(visit.record(request_id, "ok", named, target=target))
            except FleetmemError as error:
                raise advised(error, safe) from None
            return answer

    def pace(self, caller: Caller, name: str = "") -> None:
        """Charges one request, and counts it if it is refused."""
        try:
            self._pacing.charge(caller)
        except FleetmemError as error:
            self._recorder.count(Visit.of(name, caller), error.code)
            raise

    async def record_malformed(self, caller: Caller, name: str, outcome: str) -> None:
        """For a request that its transport could not turn into a call."""
        self.pace(caller, name)
        visit = Visit.of(name, caller)
        CALLS.outcomes.add(operation=visit.operation, outcome=outcome)
        try:
            await self._recorder.write(visit.record(new_request_id(), outcome))
        except FleetmemError as error:
            raise advised(error, safe=True) from None

    def _place(self, caller: Caller) -> AbstractContextManager[None]:
        if caller.has("operator") and not self._tenants.has_room(caller.tenant):
            return self._reserve.place()
        return self._tenants.place(caller.tenant)

    def _start(self, admission: Admission, name: str) -> None:
        """A request counts as load from when its body has arrived, and once however many calls it makes."""
        if (
            admission.running_since is None
            and (operation := registry().get(name))
            and is_interactive(operation)
        ):
            self._interactive.enter(_holder(admission.caller), _party(admission.caller))
            admission.running_since = time.monotonic()


def _holder(caller: Caller) -> tuple[str, str]:
    """Whose share of the limits a call uses."""
    return caller.tenant, caller.principal


def _party(caller: Caller) -> str | None:
    """Operators have a share apart from their tenant's."""
    return None if caller.has("operator") else caller.tenant


def _as_refusal(error: Exception) -> FleetmemError:
    if isinstance(error, FleetmemError):
        return error
    logger.error("A call failed", exc_info=error)
    return FleetmemError("unavailable", "The gateway failed; its log has the cause.")
