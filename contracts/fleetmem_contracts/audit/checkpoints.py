"""A signed statement of how long a tenant's chain was, and how it ended."""

from typing import Literal, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from fleetmem_contracts.audit.records import canonical

_PURPOSE = b"fleetmem audit checkpoint\n"


class Checkpoint(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, frozen=True)

    version: Literal[1] = 1
    tenant: str
    records: int = Field(ge=0, description="The chain's length.")
    head: str = Field(description="The hash of its last record.")
    time: str
    signature: str = Field(description="Ed25519, in hex.")

    @classmethod
    def signed(cls, key: Ed25519PrivateKey, tenant: str, records: int, head: str, time: str) -> Self:
        draft = cls(tenant=tenant, records=records, head=head, time=time, signature="")
        return draft.model_copy(update={"signature": key.sign(draft._statement()).hex()})

    def is_signed_by(self, key: Ed25519PublicKey) -> bool:
        try:
            key.verify(bytes.fromhex(self.signature), self._statement())
        except (InvalidSignature, ValueError):
            return False
        return True

    def _statement(self) -> bytes:
        return _PURPOSE + canonical(self.model_dump(exclude={"signature"}))
