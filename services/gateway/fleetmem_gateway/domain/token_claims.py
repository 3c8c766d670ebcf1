"""Who a verified token's claims say is calling."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import IDENTIFIER, Role
from fleetmem_contracts.ids import room_name
from fleetmem_contracts.limits import Limits

Claims = Mapping[str, object]

_ROLES: tuple[Role, ...] = get_args(Role)
_HASHED = "oauth-"


@dataclass(frozen=True)
class ClaimRules:
    tenant: str | None
    """Of every token. Otherwise its claim says."""
    tenant_claim: str
    principal_claim: str
    role_claim: str
    roles: Mapping[str, Role]
    """What each value of the role claim grants."""
    default_role: Role | None
    rooms_claim: str | None
    limits: Limits

    def caller(self, claims: Claims) -> Caller:
        tenant = self.tenant or _text(claims, self.tenant_claim)
        if not re.fullmatch(IDENTIFIER, tenant):
            raise _lacks(self.tenant_claim, "a tenant's name")
        principal = _principal(_text(claims, self.principal_claim))
        granted = [self.roles[value] for value in _values(claims, self.role_claim) if value in self.roles]
        role = max(granted, key=_ROLES.index, default=self.default_role)
        if role is None:
            raise _lacks(self.role_claim, "a value that grants a role")
        return Caller(tenant=tenant, principal=principal, role=role, rooms=self._rooms(claims))

    def _rooms(self, claims: Claims) -> tuple[str, ...]:
        if self.rooms_claim is None:
            return ()
        try:
            return tuple(
                dict.fromkeys(room_name(name, self.limits) for name in _values(claims, self.rooms_claim))
            )
        except FleetmemError:
            raise _lacks(self.rooms_claim, "names of rooms") from None


def _principal(subject: str) -> str:
    """Two subjects never share a name: one that looks like a hashed name is hashed too."""
    if re.fullmatch(IDENTIFIER, subject) and not subject.startswith(_HASHED):
        return subject
    return _HASHED + hashlib.sha256(subject.encode(errors="surrogatepass")).hexdigest()[:32]


def _find(claims: Claims, name: str) -> object:
    """By the whole name, which may be a URL, or else by a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    first, _, rest = name.partition(".")
    inner = claims.get(first)
    return _find(inner, rest) if isinstance(inner, Mapping) else None


def _text(claims: Claims, name: str) -> str:
    value = _find(claims, name)
    if not isinstance(value, str) or not value:
        raise _lacks(name, "a string")
    return value


def _values(claims: Claims, name: str) -> list[str]:
    """Of a list, or of a string with spaces between them, as `scope` is."""
    found = _find(claims, name)
    if isinstance(found, str):
        return found.split()
    return [value for value in found if isinstance(value, str)] if isinstance(found, list) else []


def _lacks(claim: str, wanted: str) -> FleetmemError:
    return FleetmemError(
        "forbidden", f"The token's claim `{claim}` must hold {wanted}. Ask whoever runs your sign-in."
    )
