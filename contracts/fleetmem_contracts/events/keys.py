"""Credentials."""

from datetime import datetime

from pydantic import Field

from fleetmem_contracts import subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.envelope import State
from fleetmem_contracts.fields import Role


class Key(State):
    """Subject: `key.<tenant>.<key_id>`."""

    aggregate = "key"
    verbs = ("created", "revoked")

    key_id: str
    digest: str
    principal: str
    role: Role
    default_space: str
    rooms: list[str] = Field(default=[])
    spaces: list[str] | None = None
    """Confines a delegated key."""
    parents: list[str] = Field(default=[])
    """The keys that it was delegated through. It works only while they all do."""
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None

    def works_at(self, now: datetime) -> bool:
        return self.revoked_at is None and (self.expires_at is None or now < self.expires_at)

    def caller(self, tenant: str) -> Caller:
        return Caller(
            tenant=tenant,
            principal=self.principal,
            role=self.role,
            key_id=self.key_id,
            default_space=self.default_space,
            rooms=tuple(self.rooms),
            spaces=None if self.spaces is None else tuple(self.spaces),
        )

    @classmethod
    def subject(cls, tenant: str, key_id: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, key_id)
