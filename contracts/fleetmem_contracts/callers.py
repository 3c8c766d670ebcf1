"""Who is calling."""

from typing import get_args

from pydantic import BaseModel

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

    def has(self, role: Role) -> bool:
        return includes(self.role, role)
