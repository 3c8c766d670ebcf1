"""Where a webhook may go. A name must be listed, and then each address that it resolves to is judged."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from fleetmem_contracts.errors import FleetmemError

Address = IPv4Address | IPv6Address

_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9-]{0,62}")
_URL = re.compile(r"[!-\[\]-~]+")
_ROUTED_V6 = ip_network("2000::/3")
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16")))
"""Protocol assignments, and tunnels that carry an IPv4 address of any kind."""


def checked_entry(entry: str) -> str:
    entry = entry.lower()
    if not _is_name(entry):
        try:
            ip_network(entry)
        except ValueError:
            raise ValueError("each must be a host name, `*.name`, `*`, an address or a network") from None
    return entry


@dataclass(frozen=True, slots=True)
class Target:
    is_secure: bool
    host: str
    port: int
    authority: str
    """For the Host header."""
    path: str

    @classmethod
    def of(cls, url: str) -> "Target":
        try:
            parts = urlsplit(url)
            host, port = (parts.hostname or "").removesuffix("."), parts.port
        except ValueError:
            raise _malformed() from None
        is_plain = _URL.fullmatch(url) and "@" not in parts.netloc and "%" not in host and port != 0
        if not (is_plain and parts.scheme in ("http", "https") and (_NAME.fullmatch(host) or _literal(host))):
            raise _malformed()
        is_secure, path = parts.scheme == "https", parts.path or "/"
        port = port or (443 if is_secure else 80)
        return cls(is_secure, host, port, parts.netloc, f"{path}?{parts.query}" if parts.query else path)

    def url_at(self, address: Address) -> str:
        host = f"[{address}]" if address.version == 6 else address
        return f"{'https' if self.is_secure else 'http'}://{host}:{self.port}{self.path}"


class Allowed:
    def __init__(self, entries: Sequence[str]) -> None:
        self._names = [entry for entry in entries if _is_name(entry)]
        self._networks = [ip_network(entry) for entry in entries if not _is_name(entry)]

    def check_host(self, target: Target) -> None:
        """Comes before resolution, so that not even a DNS query leaves for a name that is not listed."""
        if address := _literal(target.host):
            is_listed = self._lists(address)
        else:
            is_listed = any(
                target.host.endswith(name[1:]) if name.startswith("*") else target.host == name
                for name in self._names
            )
        if not is_listed:
            raise _refused("is not a destination that the operator allows")

    def addresses(self, target: Target, resolved: Iterable[str]) -> list[Address]:
        """Those to connect to: in a listed network or, over HTTPS, public."""
        self.check_host(target)
        found = dict.fromkeys(filter(None, map(_literal, resolved)))
        allowed = [each for each in found if self._lists(each) or (target.is_secure and _is_public(each))]
        if not allowed:
            raise _refused("leads to no address that the operator allows. A public one takes https")
        return allowed

    def _lists(self, address: Address) -> bool:
        return any(address in network for network in self._networks)


def _is_name(entry: str) -> bool:
    return entry == "*" or _NAME.fullmatch(entry.removeprefix("*.")) is not None


def _literal(host: str) -> Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_public(address: Address) -> bool:
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _ROUTED_V6)
        and not any(address in network for network in _NOT_PUBLIC)
    )


def _malformed() -> FleetmemError:
    return FleetmemError(
        "invalid", "webhook: must be an http or https URL in ASCII, with no user or password."
    )


def _refused(why: str) -> FleetmemError:
    return FleetmemError("forbidden", f"webhook: {why} (FLEETMEM_WEBHOOK_ALLOW).")
