"""A signed statement of how long a tenant's chain was, and how it ended."""

from typing import Literal, Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import Field

from fleetmem_contracts.audit.signed import Signed


class Checkpoint(Signed):
    purpose = b"fleetmem audit checkpoint\n"

    version: Literal[1] = 1
    tenant: str
    records: int = Field(ge=0, description="The chain's length.")
    head: str = Field(description="The hash of its last record.")
    time: str

    @classmethod
    def signed(cls, key: Ed25519PrivateKey, tenant: str, records: int, head: str, time: str) -> Self:
        return cls(tenant=tenant, records=records, head=head, time=time, signature="").signed_by(key)
