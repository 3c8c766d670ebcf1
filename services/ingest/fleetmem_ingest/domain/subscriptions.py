"""Decisions on a principal's subscriptions."""

from collections.abc import Collection

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.subscriptions import Subscription, Subscriptions, unknown_subscription
from fleetmem_ingest.domain.changes import Change

MAX_SUBSCRIPTIONS = 32


def add(
    present: Subscriptions | None, principal: str, wanted: Subscription, dead: Collection[str]
) -> Change[Subscriptions] | None:
    """The `dead`, whose keys no longer work, make way."""
    current = [each for each in present.current if each.id not in dead] if present else []
    if any(each.id == wanted.id for each in current):
        return None
    if len(current) >= MAX_SUBSCRIPTIONS:
        raise FleetmemError(
            "too_large", f"A principal has {MAX_SUBSCRIPTIONS} subscriptions at most. Unsubscribe from one."
        )
    state = present or Subscriptions(principal=principal, current=[])
    return Change("added", state.replace(current=[*current, wanted]))


def remove(present: Subscriptions | None, caller: Caller, identity: str) -> Change[Subscriptions]:
    if present is None or not any(
        each.id == identity and each.is_open_to(caller) for each in present.current
    ):
        raise unknown_subscription()
    return Change(
        "removed", present.replace(current=[each for each in present.current if each.id != identity])
    )
