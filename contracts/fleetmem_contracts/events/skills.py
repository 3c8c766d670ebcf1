"""Skills. A version's document is a memory in an annex, and the version is revoked when that is forgotten."""

from fleetmem_contracts import subjects
from fleetmem_contracts.events.envelope import State


class SkillVersion(State):
    """Subject: `skill.<tenant>.<space id>.<keyed hash of the name>.<number>`."""

    aggregate = "skill"
    verbs = ("published", "deprecated")

    number: int
    memory: str
    owner: str
    """Who published the first version."""
    deprecated: bool = False
    public_key: str | None = None
    signature: str | None = None


class SigningKey(State):
    """Subject: `signing_key.<tenant>.<principal>`."""

    aggregate = "signing_key"
    verbs = ("registered", "removed")

    public_key: str | None

    @classmethod
    def subject(cls, tenant: str, principal: str) -> str:
        return subjects.aggregate(cls.aggregate, tenant, principal)
