"""`POST /v1/events`. The event is performed while its sender waits, so its raw text reaches no disk."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from fleetmem_bus.intake import Intake
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.publishing import CloudEvent, Outcome, operation_of, read_event
from fleetmem_gateway.admission import Admission
from fleetmem_gateway.bodies import Bodies, Body
from fleetmem_gateway.dispatcher import Dispatcher, at_hand
from fleetmem_gateway.problems import problem_response
from fleetmem_gateway.recorder import new_request_id


@dataclass(frozen=True)
class Events:
    dispatcher: Dispatcher
    bodies: Bodies
    intake: Intake

    async def post(self, request: Request) -> Response:
        body, authorization = await self.bodies.of(request), request.headers.get("authorization", "")
        try:
            async with self.dispatcher.admit(authorization, body=body) as admission:
                caller, outcome = admission.caller, Outcome(source=None, id=None)
                try:
                    outcome.result = await self._perform(request, body, admission, outcome)
                except FleetmemError as error:
                    if error.code in ("unavailable", "rate_limited", "unauthenticated"):
                        raise
                    outcome.error = error.problem
                await self.intake.announce(caller.tenant, caller.principal, new_request_id(), outcome)
        except FleetmemError as error:
            return problem_response(error)
        if outcome.error:
            return problem_response(FleetmemError.from_problem(outcome.error))
        return Response(to_json(outcome.result), media_type="application/json")

    async def _perform(
        self, request: Request, body: Body, admission: Admission, outcome: Outcome
    ) -> dict[str, Any]:
        try:
            document = read_event(request.headers, await body.read())
            event = CloudEvent.parse(document, self.bodies.limits)
            outcome.source, outcome.id = event.source, event.id
            operation = operation_of(event, "published")
        except FleetmemError as error:
            await self.dispatcher.record_malformed(admission.caller, "", error.code)
            raise
        admission.caller = admission.caller.model_copy(update={"origin": "published"})
        parent = request.headers.get("traceparent") or str(document.get("traceparent", ""))
        answer = await self.dispatcher.call(admission, operation.name, at_hand(event.arguments()), parent)
        return answer.result
