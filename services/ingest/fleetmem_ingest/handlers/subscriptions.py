"""Subscribing to wake-ups. The delivery service does the waking."""

import base64
import secrets
from functools import partial
from typing import Any

from fleetmem_bus import rpc
from fleetmem_bus.keys import working_key
from fleetmem_contracts import labels
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.subscriptions import Destination, Subscription, Subscriptions
from fleetmem_contracts.messages import Nothing
from fleetmem_contracts.operations.wakeups import (
    SUBSCRIBE,
    UNSUBSCRIBE,
    OfSubscription,
    Subscribe,
    Subscribed,
    Unsubscribed,
)
from fleetmem_ingest.claims import Claimant
from fleetmem_ingest.domain import subscriptions
from fleetmem_ingest.journal import Journal, now, retrying
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.reach import Reach
from fleetmem_runtime.runtime import Runtime

_CHECK_SECONDS = 8


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [
        Handler(SUBSCRIBE, partial(subscribe, runtime)),
        Handler(UNSUBSCRIBE, partial(unsubscribe, runtime)),
    ]


async def subscribe(runtime: Runtime, request: Request[Subscribe]) -> Subscribed:
    caller, given, journal = request.caller, request.arguments, Journal.of(runtime.log, request)
    claimant = Claimant.of(journal, runtime.hasher, caller, given)
    wanted = await _wanted(runtime, request, claimant.digest or secrets.token_hex(16))
    subject = Subscriptions.subject(caller.tenant, caller.principal)

    async def attempt() -> None:
        stored = await runtime.log.last(Subscriptions, subject)
        if claim := await claimant.earlier():
            # A late retry does not undo an unsubscribe.
            async for past in runtime.log.back_from(stored):
                if past.seq <= claim.at:
                    break
                if any(each.id == wanted.id for each in past.state.current):
                    return
        present, seq = (stored.state, stored.seq) if stored else (None, 0)
        dead = [
            each.id
            for each in (present.current if present else ())
            if each.key_id and not await working_key(runtime.log, caller.tenant, each.key_id)
        ]
        if change := subscriptions.add(present, caller.principal, wanted, dead):
            if claim is None:
                await claimant.claim(seq, writes=True)
            await journal.append(subject, change, seq)

    await retrying(attempt)
    secret = base64.b64encode(wanted.secret(runtime.hasher, caller.tenant)).decode()
    return Subscribed(subscription=wanted.id, secret=f"whsec_{secret}" if wanted.webhook else None)


async def unsubscribe(runtime: Runtime, request: Request[OfSubscription]) -> Unsubscribed:
    caller = request.caller
    await Journal.of(runtime.log, request).change(
        Subscriptions,
        Subscriptions.subject(caller.tenant, caller.principal),
        lambda present: subscriptions.remove(present, caller, request.arguments.subscription),
    )
    return Unsubscribed()


async def _wanted(runtime: Runtime, request: Request[Subscribe], seed: str) -> Subscription:
    caller, given, reach = request.caller, request.arguments, Reach(runtime, request.caller)
    spaces = [(await reach.space(name)).id for name in dict.fromkeys(given.spaces)]
    key_id = caller.key_id if given.webhook is not None or caller.spaces is not None else None
    if given.webhook is not None:
        if key_id is None:
            raise FleetmemError(
                "forbidden", "A webhook lasts as long as its key, and you did not call with one."
            )
        destination = Destination(url=given.webhook)
        await rpc.ask(runtime.client, "delivery", "check_destination", destination, Nothing, _CHECK_SECONDS)
    hashed = partial(labels.identity, runtime.hasher, caller.tenant)
    return Subscription.model_validate(
        dict(given)
        | {
            "id": f"s_{runtime.hasher('subscription', seed, length=24)}",
            "created_at": now(),
            "after": await runtime.log.stream.head(),
            "spaces": spaces,
            "default_space": reach.named(None).id,
            "tags": list(map(hashed, given.tags)),
            "about": given.about and hashed(given.about),
            "key_id": key_id,
        }
    )
