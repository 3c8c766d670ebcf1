"""What ingest asks retrieval about a text that it is writing. None of it is public."""

from pydantic import BaseModel

from fleetmem_contracts.callers import Caller


class Comparison(BaseModel):
    caller: Caller
    id: str
    space: str
    text: str
    about: str | None
    barrier: int | None = None


class Resemblance(BaseModel):
    memories: list[str]
