from pydantic import Field

from fleetmem_contracts.settings import Settings


class StoreSettings(Settings):
    """The read model. Each process that reads state has its own."""

    read_model_bytes: int = Field(
        64 * 2**20,
        ge=0,
        description="About how much decoded state it keeps. The least recently used goes first.",
    )
