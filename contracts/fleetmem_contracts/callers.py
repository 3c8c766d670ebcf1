"""Who is calling."""

from typing import get_args

from pydantic import BaseModel

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import Origin, Role

_ROLES = get_args(Role)


def includes(role: Role, other: Role) -> bool:
    """Whether `role` may do all that `other` may."""
    return _ROLES.index(role) >= _ROLES.index(other)


class Caller(BaseModel, frozen=True):
    """Built from a credential, never from arguments."""

    tenant: str
    principal: str
    role: Role
    key_id: str | None = None
    default_space: str = "default"
    origin: Origin = "agent"
    rooms: tuple[str, ...] = ()
    """Granted by the credential, each as `room:<name>`."""
    spaces: tuple[str, ...] | None = None
    """The only spaces that the credential reaches, if it is confined."""

    def may_name(self, space: str) -> bool:
        return self.spaces is None or space in self.spaces

    def tenant_named(self, tenant: str | None) -> str:
        """The one that a call concerns."""
        if tenant not in (None, self.tenant) and not self.has("operator"):
            raise FleetmemError("forbidden", "Only an operator names another tenant. Omit `tenant`.")
        return tenant or self.tenant

    def has(self, role: Role) -> bool:
        return includes(self.role, role)
