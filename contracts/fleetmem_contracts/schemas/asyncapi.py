"""What publishers send and hear, as AsyncAPI 3.0."""

from importlib.metadata import version
from typing import Any

from fleetmem_contracts import subjects
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.publishing import STRUCTURED, CloudEvent, OutcomeEvent, types_for
from fleetmem_contracts.schemas.flat import Schema, input_schema, output_schema

PUBLISHING = (
    "A CloudEvent, in structured or binary mode, whose data are an operation's arguments. "
    "Its source and id are the idempotency key."
)
_OUTCOME = "fleetmem.outcome.v1"


def published_schemas(limits: Limits) -> dict[str, Schema]:
    """Each type of event, in structured mode."""
    envelope = input_schema(CloudEvent, limits)
    return {
        name: {
            **envelope,
            "title": name,
            "description": operation.description,
            "additionalProperties": True,
            "properties": envelope["properties"]
            | {"type": {"type": "string", "const": name}, "data": input_schema(operation.arguments, limits)},
        }
        for name, operation in types_for("published").items()
    }


def asyncapi(limits: Limits) -> dict[str, Any]:
    """From fleetmem's side: it receives events, and sends outcomes."""
    names = "{tenant}", "{principal}"
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "fleetmem", "version": version("fleetmem"), "description": PUBLISHING},
        "defaultContentType": STRUCTURED,
        "servers": {
            "nats": {
                "host": "nats:4222",
                "protocol": "nats",
                "description": "`fleetmem publisher add` prints the address, the user and the password.",
                "security": [{"type": "userPassword"}],
            }
        },
        "channels": {
            "intake": _channel(
                subjects.intake(*names),
                "Publish with JetStream: its acknowledgement means that the event is durable.",
                published_schemas(limits),
            ),
            "outcome": _channel(
                subjects.outcome(*names),
                "Core NATS: an outcome reaches those who listen at the time.",
                {_OUTCOME: output_schema(OutcomeEvent)},
            ),
        },
        "operations": {
            "takeEvent": {"action": "receive", "channel": {"$ref": "#/channels/intake"}},
            "announceOutcome": {"action": "send", "channel": {"$ref": "#/channels/outcome"}},
        },
    }


def _channel(address: str, description: str, payloads: dict[str, Schema]) -> dict[str, Any]:
    return {
        "address": address,
        "description": description,
        "parameters": {name: {"description": f"The publisher's {name}."} for name in ("tenant", "principal")},
        "messages": {name: {"name": name, "payload": payload} for name, payload in payloads.items()},
    }
