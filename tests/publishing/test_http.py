import json

import jsonschema
import pytest

from fleetmem_contracts.limits import Limits
from fleetmem_contracts.schemas.asyncapi import asyncapi
from tests.support.agents import http
from tests.support.publishing import event


def post(agent, message, **headers):
    body = message if isinstance(message, bytes) else json.dumps(message)
    return http().post(f"{agent.url}/v1/events", content=body, headers=agent.headers | headers)


async def test_an_event_takes_effect_once_over_http_and_nats(agent, line):
    turn = event(content="Thanks!", kind="message")
    binary = {f"ce-{name}": value for name, value in turn.items() if name != "data"}

    stored = post(agent, turn).json()
    assert (await line.outcome())["result"] == stored
    assert post(agent, turn["data"], **binary).json() == stored | {"status": "duplicate"}
    assert (await line.ask(turn))["result"] == stored | {"status": "duplicate"}
    assert agent.get_memory(id=stored["id"])["origin"] == "published"


@pytest.mark.parametrize(
    "message", [b'{"text":', event("fleetmem.create_key.v1"), event(content=" ")], ids=range(3)
)
async def test_a_refusal_is_both_a_problem_and_an_outcome(agent, line, message):
    response = post(agent, message)

    assert response.status_code == 422
    assert (await line.outcome())["error"]["detail"] == response.json()["detail"]


def test_an_event_needs_the_role_of_its_operation(fleet):
    assert post(fleet.agent(role="reader"), event(content="No.")).status_code == 403
    assert http().post(f"{fleet.url}/v1/events", json=event(content="No.")).status_code == 401


async def test_asyncapi_describes_real_messages(line):
    channels = asyncapi(Limits())["channels"]
    events, outcomes = (
        {name: message["payload"] for name, message in channels[channel]["messages"].items()}
        for channel in ("intake", "outcome")
    )
    for message, valid in ((event(content="Fine.") | {"subject": "x"}, True), (event(text="Not."), False)):
        await line.send(message)
        heard = json.loads((await line.outcomes.next_msg(60)).data)

        jsonschema.validate(heard, outcomes[heard["type"]])
        assert jsonschema.Draft202012Validator(events[message["type"]]).is_valid(message) == valid
        assert (heard["data"]["error"] is None) == valid
