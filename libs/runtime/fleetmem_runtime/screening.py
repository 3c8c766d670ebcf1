"""Sends arguments through the redaction service. If that fails, so does the call."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Generic, get_args

from nats.aio.client import Client
from pydantic import ValidationError

from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.policies import FindingKind
from fleetmem_contracts.fields import Screening
from fleetmem_contracts.messages import Screen, Screened, ScreenedValue, Unscreened, Use
from fleetmem_contracts.operations.base import Arguments, ArgumentsT
from fleetmem_telemetry.metrics import Counter

_SECONDS = 30
_REDACTIONS = Counter("redactions", "Findings removed from arguments.", "kind")
_SPOKEN: dict[FindingKind, str] = {
    "secret": "a secret",
    "email": "an email address",
    "phone": "a phone number",
    "card": "a card number",
    "iban": "an IBAN",
    "national_id": "a national id",
    "instruction": "a planted instruction",
    "hidden": "hidden characters",
}


@dataclass(frozen=True, slots=True)
class Clean(Generic[ArgumentsT]):
    arguments: ArgumentsT
    redactions: dict[str, int]
    quarantine: str | None = None
    """The rule by which a memory made of these arguments waits for review."""


async def screen(
    client: Client, caller: Caller, batch: Sequence[ArgumentsT], use: Use
) -> list[Clean[ArgumentsT] | FleetmemError]:
    """By the policy of the caller's tenant, for the caller's origin. With `memory`, heed `quarantine`."""
    values = [_unscreened(arguments, caller, use) for arguments in batch]
    if not any(value.fields for value in values):
        return [Clean(arguments, {}) for arguments in batch]
    screened = await ask_redaction(client, Screen(tenant=caller.tenant, values=values))
    return [_cleaned(*each) for each in zip(batch, screened, strict=True)]


async def ask_redaction(client: Client, request: Screen) -> list[ScreenedValue]:
    return (await rpc.ask(client, "redaction", "screen", request, Screened, _SECONDS)).values


def quarantine_rule(screened: ScreenedValue) -> str | None:
    return screened.quarantine and f"policy:{screened.quarantine}"


def _unscreened(arguments: Arguments, caller: Caller, use: Use) -> Unscreened:
    rules = _rules(type(arguments))
    texts = {
        name
        for name in arguments.model_fields_set
        if rules[name] is not Screening.OPAQUE
        and not isinstance(getattr(arguments, name), int | float | datetime)
    }
    return Unscreened(
        fields=arguments.model_dump(mode="json", include=texts),
        names=[name for name in texts if rules[name] is Screening.NAME],
        origin=caller.origin,
        use=use,
    )


def _cleaned(arguments: ArgumentsT, screened: ScreenedValue) -> Clean[ArgumentsT] | FleetmemError:
    kind = type(arguments)
    if refusal := screened.refusal:
        what = _SPOKEN[refusal.finding]
        if _rules(kind)[refusal.field] is Screening.NAME:
            return FleetmemError("invalid", f"{refusal.field}: a name must not hold {what}. Choose another.")
        return FleetmemError(
            "rejected_value",
            f"{refusal.field}: holds {what}, which this tenant's policy refuses. Nothing was stored: leave it out.",
        )
    for finding, count in screened.redactions.items():
        _REDACTIONS.add(count, kind=finding)
    if screened.changed:
        given = {name: getattr(arguments, name) for name in arguments.model_fields_set}
        try:
            arguments = kind.model_validate(given | screened.changed)
        except ValidationError:
            fields = ", ".join(screened.changed)
            return FleetmemError(
                "invalid", f"{fields}: not valid once redacted. Leave out what is sensitive."
            )
    return Clean(arguments, screened.redactions, quarantine_rule(screened))


@cache
def _rules(kind: type[Arguments]) -> dict[str, Screening | None]:
    return {name: _rule([*field.metadata, field.annotation]) for name, field in kind.model_fields.items()}


def _rule(parts: Sequence[object]) -> Screening | None:
    """The mark on a type, or on any type that it is made of."""
    for part in parts:
        if found := part if isinstance(part, Screening) else _rule(get_args(part)):
            return found
    return None
