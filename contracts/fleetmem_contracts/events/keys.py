"""Credentials."""

from datetime import datetime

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
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None

    def works_at(self, now: datetime) -> bool:
        return self.revoked_at is None and (self.expires_at is None or now < self.expires_at)
