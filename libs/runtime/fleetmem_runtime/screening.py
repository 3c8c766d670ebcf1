"""Sends arguments through the redaction service. If that fails, so does the call."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, get_args

from nats.aio.client import Client
from pydantic import JsonValue

from fleetmem_bus import rpc
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import Screening
from fleetmem_contracts.messages import Screen, Screened, ScreenedValue
from fleetmem_contracts.operations.base import Arguments, ArgumentsT
from fleetmem_telemetry.metrics import Counter

_SECONDS = 30
_REDACTIONS = Counter("redactions", "Findings removed from arguments.", "kind")


@dataclass(frozen=True, slots=True)
class Clean(Generic[ArgumentsT]):
    arguments: ArgumentsT
    redactions: dict[str, int]
    quarantine: str | None = None
    """The rule by which a memory made of these arguments waits for review."""


async def screen(client: Client, batch: Sequence[ArgumentsT]) -> list[Clean[ArgumentsT] | FleetmemError]:
    texts = [_texts(arguments) for arguments in batch]
    if not any(texts):
        return [Clean(arguments, {}) for arguments in batch]
    screened = await rpc.ask(client, "redaction", "screen", Screen(values=texts), Screened, _SECONDS)
    for value in screened.values:
        for kind, count in value.redactions.items():
            _REDACTIONS.add(count, kind=kind)
    return [_cleaned(*each) for each in zip(batch, texts, screened.values, strict=True)]


def _texts(arguments: Arguments) -> dict[str, JsonValue]:
    rules = _rules(type(arguments))
    names = {
        name
        for name in arguments.model_fields_set
        if rules[name] is not Screening.OPAQUE and not isinstance(getattr(arguments, name), int | float)
    }
    return arguments.model_dump(mode="json", include=names)


def _cleaned(
    arguments: ArgumentsT, texts: dict[str, JsonValue], screened: ScreenedValue
) -> Clean[ArgumentsT] | FleetmemError:
    changed = {name: value for name, value in screened.value.items() if value != texts[name]}
    if not changed:
        return Clean(arguments, screened.redactions)
    kind = type(arguments)
    for name in changed:
        if _rules(kind)[name] is Screening.NAME:
            return FleetmemError("invalid", f"{name}: a name must not hold a secret. Choose another.")
    given = {name: getattr(arguments, name) for name in arguments.model_fields_set}
    return Clean(kind.model_validate(given | changed), screened.redactions)


@cache
def _rules(kind: type[Arguments]) -> dict[str, Screening | None]:
    return {name: _rule([*field.metadata, field.annotation]) for name, field in kind.model_fields.items()}


def _rule(parts: Sequence[object]) -> Screening | None:
    """The mark on a type, or on any type that it is made of."""
    for part in parts:
        if found := part if isinstance(part, Screening) else _rule(get_args(part)):
            return found
    return None
