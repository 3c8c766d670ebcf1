"""A webhook's message, in the Standard Webhooks format."""

import base64
import hmac
from collections.abc import Sequence

from pydantic_core import to_json

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.operations.wakeups import WakeUp


def body(caller: Caller, subscription: str, wakeups: Sequence[WakeUp]) -> bytes:
    data = {"tenant": caller.tenant, "principal": caller.principal, "subscription": subscription}
    return to_json(
        {"type": "fleetmem.wakeups.v1", "timestamp": wakeups[-1].time, "data": data | {"wakeups": wakeups}}
    )


def headers(secret: bytes, identity: str, seconds: int, content: bytes) -> dict[str, str]:
    signature = hmac.digest(secret, b"%b.%d.%b" % (identity.encode(), seconds, content), "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": identity,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
