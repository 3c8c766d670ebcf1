from typing import Annotated

from pydantic import BeforeValidator, Field, HttpUrl
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


_COMMAS = BeforeValidator(_split)


class GatewaySettings(BaseSettings):
    """The gateway."""

    model_config = SettingsConfigDict(env_prefix="FLEETMEM_", env_ignore_empty=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8750, ge=1, le=65_535, description="The port to listen on.")
    public_url: HttpUrl | None = Field(
        None, description="Where clients reach the gateway through a proxy, which may keep or strip its path."
    )
    allowed_hosts: Annotated[list[str], NoDecode, _COMMAS] = Field(
        default=[],
        description="Host names to answer to, separated by commas, besides `localhost`, IP addresses, "
        "`FLEETMEM_HOST` and the public URL's.",
    )
    allowed_origins: Annotated[list[HttpUrl], NoDecode, _COMMAS] = Field(
        default=[], description="Web origins that may call, separated by commas, besides the gateway's own."
    )
    max_calls_in_flight: int = Field(
        512,
        ge=2,
        description="Calls in hand at each replica. One principal may hold half. More get `unavailable` at once.",
    )
    max_body_seconds: float = Field(
        30, gt=0, description="The time that a request's body may take to arrive."
    )
