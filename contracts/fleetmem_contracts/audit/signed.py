"""A statement that the audit key vouches for."""

from typing import ClassVar, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from fleetmem_contracts.audit.records import canonical


class Signed(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, frozen=True)

    purpose: ClassVar[bytes]
    """Signed too, so that one kind of statement cannot pass for another."""
    signature: str = Field(description="Ed25519, in hex.")

    def signed_by(self, key: Ed25519PrivateKey) -> Self:
        return self.model_copy(update={"signature": key.sign(self._statement()).hex()})

    def is_signed_by(self, key: Ed25519PublicKey) -> bool:
        try:
            key.verify(bytes.fromhex(self.signature), self._statement())
        except (InvalidSignature, ValueError):
            return False
        return True

    def _statement(self) -> bytes:
        return self.purpose + canonical(self.model_dump(exclude={"signature"}))
