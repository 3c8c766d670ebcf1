"""Which hosts and web origins are ours. This is what stops DNS rebinding."""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from pydantic import HttpUrl

from fleetmem_contracts.errors import FleetmemError

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::[0-9]{1,5})?")


def origin_of(url: HttpUrl) -> str:
    """As a browser writes it."""
    usual = url.port == {"http": 80, "https": 443}[url.scheme]
    return f"{url.scheme}://{url.host}" + ("" if usual else f":{url.port}")


class Sites:
    def __init__(self, hosts: Iterable[str], origins: Iterable[HttpUrl], public_url: HttpUrl | None) -> None:
        public = [public_url] if public_url else []
        named = ("localhost", *hosts, *(url.host or "" for url in public))
        self._hosts = {name for host in named if (name := _name(host.lower()))}
        self._origins = {origin_of(url) for url in (*origins, *public)}

    def check(self, host: str, origin: str | None) -> None:
        host = host.lower()
        name = _name(host)
        # An address involves no DNS, so it cannot have been rebound.
        if name not in self._hosts and not _is_address(name):
            raise FleetmemError(
                "forbidden",
                "The gateway does not answer to that Host. Set FLEETMEM_PUBLIC_URL or FLEETMEM_ALLOWED_HOSTS.",
            )
        if origin and origin.lower() not in {*self._origins, f"http://{host}", f"https://{host}"}:
            raise FleetmemError("forbidden", "That Origin may not call. Add it to FLEETMEM_ALLOWED_ORIGINS.")


def _name(host: str) -> str:
    match = _HOST.fullmatch(host)
    return (match[1] or match[2]) if match else ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
