"""Operations on keys."""

from typing import Literal

from pydantic import Field

from fleetmem_contracts.fields import Identifier, Role, SpaceName, Time, Token
from fleetmem_contracts.operations.base import Arguments, Operation, Result


class CreateKey(Arguments):
    principal: Identifier = Field(description="The agent, service or person. Created if new.")
    role: Role
    tenant: Identifier | None = Field(None, description="Default: yours. Only an operator names another.")
    default_space: SpaceName = Field("default", description="Used when a call names no space.")
    expires_at: Time | None = None


class CreatedKey(Result):
    key_id: str
    key: str = Field(description="Shown once. Only its hash is stored.")
    tenant: str
    principal: str
    role: Role


class RevokeKey(Arguments):
    key_id: Token


class RevokedKey(Result):
    key_id: str
    status: Literal["revoked"] = "revoked"


CREATE_KEY = Operation(
    "create_key",
    "Make a key for a principal, with a role no higher than yours.",
    CreateKey,
    CreatedKey,
    service="ingest",
    role="admin",
    toolset="admin",
    effect="adds",
    idempotent=False,
)
REVOKE_KEY = Operation(
    "revoke_key",
    "Revoke a key, at once and for good.",
    RevokeKey,
    RevokedKey,
    service="ingest",
    role="admin",
    toolset="admin",
    effect="destroys",
)
