"""The CloudEvent around every state."""

from datetime import datetime
from typing import ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

EVENT_VERSION = "v1"


class State(BaseModel):
    """An aggregate's state. A later release may add fields that have defaults, and nothing else."""

    model_config = ConfigDict(frozen=True)

    aggregate: ClassVar[str]
    verbs: ClassVar[tuple[str, ...]]

    @classmethod
    def event_type(cls, verb: str) -> str:
        if verb not in cls.verbs:
            raise ValueError(f"{cls.aggregate} has no event {verb}")
        return f"fleetmem.{cls.aggregate}.{verb}.{EVENT_VERSION}"

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def for_log(self) -> Self:
        """What an event stores of this state."""
        return self


StateT = TypeVar("StateT", bound=State)


class Event(BaseModel, Generic[StateT]):
    model_config = ConfigDict(frozen=True)

    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str = "fleetmem/ingest"
    type: str = Field(pattern=rf"\.{EVENT_VERSION}$")
    time: datetime
    tenant: str
    actor: str = Field(description="The principal that caused it.")
    requestid: str = Field(description="The call that caused it, as in the access record.")
    traceparent: str | None = None
    nonce: str = Field(description="Salts the event's digest in the audit, and is stored nowhere else.")
    previous: str = Field(description="The sequence of the aggregate's event before this one, or 0.")
    data: StateT

    @property
    def verb(self) -> str:
        return self.type.split(".")[-2]
