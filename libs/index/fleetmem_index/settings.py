"""Where the indexes live."""

from pydantic_settings import BaseSettings, SettingsConfigDict


class IndexSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FLEETMEM_", env_ignore_empty=True)
