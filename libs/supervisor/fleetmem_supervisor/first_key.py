"""Creates a key without needing one: access to ingest over NATS is the authorisation."""

import secrets

from nats.aio.client import Client

from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.messages import Answer, Call

_OPERATOR = Caller(tenant="default", principal="fleetmem", role="operator")


async def make_key(client: Client, principal: str, role: str) -> str:
    arguments = {"principal": principal, "role": role}
    call = Call(caller=_OPERATOR, request_id=secrets.token_hex(16), arguments=arguments)
    return str((await rpc.ask(client, "ingest", "create_key", call, Answer, 30)).result["key"])
