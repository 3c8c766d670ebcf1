from pydantic import Field

from fleetmem_contracts.settings import Settings
from fleetmem_retrieval.domain.signals import Name


class RetrievalSettings(Settings):
    """Retrieval."""

    lag_seconds: float = Field(
        2,
        ge=0,
        le=15,
        description="How long a read waits for an index to catch up, before it reports the lag.",
    )
    stage_seconds: float = Field(
        3, gt=0, le=15, description="How long a read waits for the embedder or an index to answer."
    )
    signals_off: list[Name] = Field(
        default=[], description='Ranking signals to leave out, as JSON: `["recency", "date"]`.'
    )
