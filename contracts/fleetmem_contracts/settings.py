"""How settings are read."""

from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    """From `FLEETMEM_*` variables. An empty one counts as unset, and no error repeats a value."""

    model_config = SettingsConfigDict(
        env_prefix="FLEETMEM_", env_ignore_empty=True, hide_input_in_errors=True
    )
