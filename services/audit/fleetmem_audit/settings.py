import re
from pathlib import Path

from pydantic import Field, SecretStr, field_validator

from fleetmem_contracts.settings import Settings


class AuditSettings(Settings):
    """The audit service."""

    audit_signing_key: SecretStr | None = Field(
        None,
        description="Signs checkpoints: an Ed25519 seed, as 64 hex digits. Default: derived from the hash key.",
    )
    audit_checkpoint_dir: Path | None = Field(
        None, description="Where checkpoints are kept. Default: `checkpoints` in the data folder."
    )
    audit_checkpoint_seconds: float = Field(
        60, gt=0, le=86_400, description="How often a chain that has grown is signed."
    )

    @field_validator("audit_signing_key")
    @classmethod
    def _is_a_seed(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"\s*[0-9a-fA-F]{64}\s*", key.get_secret_value()):
            raise ValueError("must be 64 hex digits, as from `openssl rand -hex 32`")
        return key
