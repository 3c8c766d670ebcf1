"""`POST /v1/events`. The event is performed while its sender waits, so its raw text reaches no disk."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from fleetmem_bus.intake import Intake
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.publishing import CloudEvent, Outcome, operation_of, read_event
from fleetmem_gateway.bodies import Bodies
from fleetmem_gateway.dispatcher import Dispatcher, at_hand
from fleetmem_gateway.problems import problem_response
from fleetmem_gateway.recorder import new_request_id


@dataclass(frozen=True)
class Events:
    dispatcher: Dispatcher
    bodies: Bodies
    intake: Intake

    async def post(self, request: Request) -> Response:
        try:
            async with self.dispatcher.admit(request.headers.get("authorization", "")) as caller:
                outcome = Outcome(source=None, id=None)
                try:
                    outcome.result = await self._perform(request, caller, outcome)
                except FleetmemError as error:
                    if error.code in ("unavailable", "rate_limited"):
                        raise
                    outcome.error = error.problem
                await self.intake.announce(caller.tenant, caller.principal, new_request_id(), outcome)
        except FleetmemError as error:
            return problem_response(error)
        if outcome.error:
            return problem_response(FleetmemError.from_problem(outcome.error))
        return Response(to_json(outcome.result), media_type="application/json")

    async def _perform(self, request: Request, caller: Caller, outcome: Outcome) -> dict[str, Any]:
        try:
            document = read_event(request.headers, await self.bodies.read(request))
            event = CloudEvent.parse(document, self.bodies.limits)
            outcome.source, outcome.id = event.source, event.id
            operation = operation_of(event, "published")
        except FleetmemError as error:
            await self.dispatcher.record_malformed(caller, "", error.code)
            raise
        publisher = caller.model_copy(update={"origin": "published"})
        parent = request.headers.get("traceparent") or str(document.get("traceparent", ""))
        return await self.dispatcher.call(publisher, operation.name, at_hand(event.arguments()), parent)
