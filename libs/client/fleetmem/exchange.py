"""One call and its retries, without I/O, so that both clients follow the same rules."""

import random
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from fleetmem.endpoint import Endpoint
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import Code, FleetmemError, Problem
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.schemas.flat import Schema, input_schema

_KEY = "idempotency_key"
_CONNECT_SECONDS = 5
_SLACK_SECONDS = 15
"""Added to the gateway's own deadline, so that its error, which says more, comes first."""
_UNKNOWN_SECONDS = 120
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_ADVICE = 0.2, 5, 30
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_PROXY_CODES: dict[int, Code] = {
    401: "unauthenticated",
    403: "forbidden",
    413: "too_large",
    429: "rate_limited",
}


@cache
def arguments_schema(operation: Operation[Any, Any]) -> Schema:
    """With the default limits: only the gateway knows, and enforces, the ones in force."""
    return input_schema(operation.arguments, Limits.model_construct())


class KeyPlace(NamedTuple):
    """Where an operation takes idempotency keys: among its arguments, or in each item of the named list."""

    in_arguments: bool
    in_items_of: str | None


@cache
def key_place(operation: Operation[Any, Any]) -> KeyPlace:
    properties = arguments_schema(operation).get("properties", {})
    if _KEY in properties:
        return KeyPlace(True, None)
    lists = (
        name for name, field in properties.items() if _KEY in field.get("items", {}).get("properties", ())
    )
    return KeyPlace(False, next(lists, None))


class Exchange:
    """Every attempt sends the same bytes, and so the same idempotency keys."""

    def __init__(
        self, endpoint: Endpoint, name: str, arguments: Mapping[str, Any], retries: int, timeout: float | None
    ) -> None:
        self._url = endpoint.url
        self._pauses = pauses(_FIRST_PAUSE, _LONGEST_PAUSE, attempts=retries)
        self._repeatable = False
        seconds: float = _UNKNOWN_SECONDS
        if operation := registry().get(name):
            arguments, keyed = _with_keys(arguments, key_place(operation))
            self._repeatable = keyed or operation.is_repeatable
            seconds = operation.seconds
        seconds = timeout or seconds + _SLACK_SECONDS
        self.request: dict[str, Any] = {
            "url": f"{endpoint.url}/v1/{quote(name, safe='')}",
            "content": encoded(arguments),
            "headers": {**endpoint.headers, "Content-Type": "application/json"},
            "timeout": httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
        }

    def settle(self, outcome: httpx.Response | httpx.RequestError) -> dict[str, Any] | float:
        """The result, or else the seconds to wait before another attempt. Raises when there will be none."""
        if isinstance(outcome, httpx.RequestError):
            cause = no_answer(self._url, outcome)
            if _is_untrusted(outcome):
                raise FleetmemError("unavailable", cause)
            error = self._outage(cause, sent=not isinstance(outcome, _NEVER_SENT))
        elif outcome.is_success and (result := _object(outcome.content)) is not None:
            return result
        else:
            error = self._refusal(outcome)
        advice, backoff = error.retry_after, next(self._pauses, None)
        if advice is None or advice > _LONGEST_ADVICE or backoff is None:
            raise error
        return max(advice, backoff) * random.uniform(1, 1.3)

    def _refusal(self, response: httpx.Response) -> FleetmemError:
        try:
            # The gateway gives `retry_after` only when a retry is safe.
            return FleetmemError.from_problem(Problem.model_validate_json(response.content))
        except ValidationError:
            status = response.status_code
        cause = f"{self._url} answered {status}, and not as a fleetmem gateway does."
        if status >= 500:
            return self._outage(cause, sent=True)
        advice = response.headers.get("retry-after", "")
        pause = float(advice) if advice.isascii() and advice.isdigit() else 1
        code = _PROXY_CODES.get(status, "unavailable")
        return FleetmemError(code, f"{cause} Check the URL and any proxy.", pause if status == 429 else None)

    def _outage(self, cause: str, sent: bool) -> FleetmemError:
        if sent and not self._repeatable:
            return FleetmemError("unavailable", f"{cause} The call may have taken effect, so check first.")
        return FleetmemError("unavailable", cause, _FIRST_PAUSE)


def no_answer(url: str, error: httpx.RequestError) -> str:
    advice = " Check the name in the URL. For a private authority, set FLEETMEM_CA_FILE."
    return f"No answer from {url} ({str(error) or type(error).__name__}).{advice * _is_untrusted(error)}"


def _is_untrusted(error: httpx.RequestError) -> bool:
    """httpx has no class for a refused certificate, but repeats OpenSSL's reason."""
    return "CERTIFICATE_VERIFY_FAILED" in str(error)


def _with_keys(arguments: Mapping[str, Any], place: KeyPlace) -> tuple[dict[str, Any], bool]:
    """A copy with a key wherever one is taken and none was given, and whether any is taken."""
    if place.in_arguments:
        return _with_key(arguments), True
    if (name := place.in_items_of) and _is_series(arguments.get(name)):
        return {**arguments, name: [_item_with_key(item) for item in arguments[name]]}, True
    return dict(arguments), False


def _with_key(given: Mapping[str, Any]) -> dict[str, Any]:
    return {**given, _KEY: uuid.uuid4().hex} if given.get(_KEY) is None else dict(given)


def _is_series(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _item_with_key(item: object) -> object:
    if isinstance(item, BaseModel):
        item = item.model_dump(exclude_unset=True)
    return _with_key(item) if isinstance(item, Mapping) else item


def encoded(arguments: Mapping[str, Any]) -> bytes:
    try:
        return to_json(arguments)
    except (PydanticSerializationError, UnicodeError):
        raise FleetmemError(
            "invalid", "An argument is not JSON data, or holds text that is not valid Unicode."
        ) from None


def _object(body: bytes) -> dict[str, Any] | None:
    try:
        document = from_json(body)
    except ValueError:
        return None
    return document if isinstance(document, dict) else None
