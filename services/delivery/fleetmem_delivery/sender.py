"""Makes a webhook's HTTP request: to an address that was just checked, with no proxy and no redirect."""

import asyncio
import socket
import ssl
from functools import cached_property

import httpx

from fleetmem_contracts.errors import FleetmemError
from fleetmem_delivery.domain.destinations import Address, Allowed, Target
from fleetmem_delivery.settings import DeliverySettings

_RESOLVE_SECONDS = 5


class Sender:
    def __init__(self, settings: DeliverySettings) -> None:
        self._settings = settings
        self._allowed = Allowed(settings.webhook_allow)

    async def addresses(self, target: Target) -> list[Address]:
        self._allowed.check_host(target)
        try:
            async with asyncio.timeout(_RESOLVE_SECONDS):
                loop = asyncio.get_running_loop()
                found = await loop.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise FleetmemError("invalid", "webhook: its host name does not resolve.") from None
        return self._allowed.addresses(target, (str(each[4][0]) for each in found))

    async def post(self, url: str, headers: dict[str, str], content: bytes) -> int:
        """Returns the status. Raises where there is none."""
        target, seconds = Target.of(url), self._settings.webhook_seconds
        try:
            async with asyncio.timeout(seconds):
                *others, last = await self.addresses(target)
                for address in others:
                    try:
                        return await self._post(
                            target, address, headers, content, seconds / (len(others) + 1)
                        )
                    except (httpx.ConnectError, httpx.ConnectTimeout):
                        continue
                return await self._post(target, last, headers, content, None)
        except TimeoutError:
            raise FleetmemError("unavailable", f"The receiver did not answer within {seconds:g} s.") from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            raise FleetmemError(
                "unavailable", f"The receiver is out of reach ({type(error).__name__})."
            ) from None

    async def _post(
        self, target: Target, address: Address, headers: dict[str, str], content: bytes, connect: float | None
    ) -> int:
        """A bare transport follows nothing and reads no environment. The answer's body is never read."""
        request = httpx.Request(
            "POST",
            target.url_at(address),
            headers={**headers, "host": target.authority, "user-agent": "fleetmem"},
            content=content,
            extensions={"sni_hostname": target.host, "timeout": {"connect": connect}},
        )
        async with httpx.AsyncHTTPTransport(verify=self._trust) as transport:
            response = await transport.handle_async_request(request)
            await response.aclose()
            return response.status_code

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        file = self._settings.webhook_ca_file
        return ssl.create_default_context(cafile=file) if file else httpx.create_ssl_context(trust_env=False)
