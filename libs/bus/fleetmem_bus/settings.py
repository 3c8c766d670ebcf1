from pathlib import Path

from pydantic import Field, SecretStr

from fleetmem_contracts.settings import Settings


class BusSettings(Settings):
    """NATS. `fleetmem up` sets these for its own server."""

    nats_url: str = Field(description="The servers, separated by commas.")
    nats_user: str = Field("fleetmem", description="This process's NATS user.")
    nats_password: SecretStr = Field(description="That user's password.")
    nats_ca_file: Path | None = Field(
        None, description="Requires TLS, and trusts this certificate authority."
    )
    stream_replicas: int = Field(1, ge=1, le=5, description="Copies of each stream; 3 on a NATS cluster.")
