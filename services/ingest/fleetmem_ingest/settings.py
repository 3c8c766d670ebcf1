from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class IngestSettings(BaseSettings):
    """Ingest."""

    model_config = SettingsConfigDict(env_prefix="FLEETMEM_", env_ignore_empty=True)

    similar: bool = Field(True, description="Whether `remember` looks for near matches while it writes.")
    similar_wait_seconds: float = Field(
        0.003, ge=0, le=5, description="How long `remember` waits for them once its write is durable."
    )
