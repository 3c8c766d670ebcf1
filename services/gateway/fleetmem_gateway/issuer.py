"""The OAuth issuer's signing keys, fetched and kept fresh."""

import asyncio
import logging
import math
import time
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.settings import SecureUrl, SignInSettings
from fleetmem_telemetry.metrics import Gauge

logger = logging.getLogger(__name__)

_FETCH_SECONDS = 5
_PAUSE_SECONDS = 10
"""Between fetches that tokens cause, since anyone can send a token."""
_TRUSTED_SECONDS = 3_600
"""How long keys outlast a refresh that was due, while the issuer is down."""
_MAX_BYTES = 2**20
_FAILING = Gauge("issuer_failing", "1 while the OAuth issuer's keys cannot be fetched.")

Jwk = dict[str, Any]


class _Metadata(BaseModel):
    issuer: str
    jwks_uri: SecureUrl


class _KeySet(BaseModel):
    keys: list[Jwk]


class _Unusable(Exception):
    """Its message is for the operator."""


class Issuer:
    def __init__(self, url: str, settings: SignInSettings) -> None:
        self.url = url
        self._jwks_url = settings.oauth_jwks_url
        self._refresh_seconds = settings.oauth_refresh_seconds
        self._keys: list[Jwk] = []
        self._fetched = self._tried = -math.inf
        self._fetching = asyncio.Lock()

    async def keys(self, key_id: object) -> list[Jwk]:
        """Those that may have signed a token. An unknown id may be a new key, so the issuer is asked."""
        if not (found := self._matching(key_id)):
            await self._refresh(min(_PAUSE_SECONDS, self._refresh_seconds))
            found = self._matching(key_id)
        if not found and self._fetched < self._tried:
            raise FleetmemError("unavailable", "The token's issuer did not give its keys.", _PAUSE_SECONDS)
        return found

    async def run(self) -> None:
        while True:
            await self._refresh(0)
            await asyncio.sleep(self._refresh_seconds)

    def _matching(self, key_id: object) -> list[Jwk]:
        if time.monotonic() - self._fetched > self._refresh_seconds + _TRUSTED_SECONDS:
            return []
        return [key for key in self._keys if key_id in (None, key.get("kid"))]

    async def _refresh(self, unless_within: float) -> None:
        async with self._fetching:
            if time.monotonic() - self._tried < unless_within:
                return
            try:
                async with asyncio.timeout(_FETCH_SECONDS), httpx.AsyncClient() as client:
                    document = await _get(client, self._jwks_url or await self._discover(client))
                keys = _KeySet.model_validate_json(document).keys
            except (httpx.HTTPError, TimeoutError, ValidationError, _Unusable) as error:
                cause = str(error) if isinstance(error, _Unusable) else type(error).__name__
                logger.warning("The issuer's keys could not be fetched", extra={"cause": cause})
                self._tried = time.monotonic()
            else:
                self._keys = [key for key in keys if key.get("use", "sig") == "sig"]
                self._fetched = self._tried = time.monotonic()
            _FAILING.set(self._fetched < self._tried)

    async def _discover(self, client: httpx.AsyncClient) -> str:
        """By OpenID Connect Discovery, or else RFC 8414."""
        parts = urlsplit(self.url.rstrip("/"))
        try:
            document = await _get(client, f"{parts.geturl()}/.well-known/openid-configuration")
        except _Unusable:
            path = f"/.well-known/oauth-authorization-server{parts.path}"
            document = await _get(client, parts._replace(path=path).geturl())
        metadata = _Metadata.model_validate_json(document)
        if metadata.issuer != self.url:
            raise _Unusable(
                f"It calls itself {metadata.issuer}, and FLEETMEM_OAUTH_ISSUER must be exactly that."
            )
        return metadata.jwks_uri


async def _get(client: httpx.AsyncClient, url: str) -> bytes:
    body = bytearray()
    async with client.stream("GET", url) as response:
        if response.status_code != 200:
            raise _Unusable(f"{url} answered {response.status_code}.")
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > _MAX_BYTES:
                raise _Unusable(f"{url} answered with more than 1 MB.")
    return bytes(body)
