"""An event in its place in the log, and a memory as its events leave it."""

from dataclasses import dataclass
from typing import Generic

from fleetmem_contracts.events.envelope import Event, StateT
from fleetmem_contracts.events.memories import Memory


@dataclass(frozen=True, slots=True)
class Stored(Generic[StateT]):
    seq: int
    subject: str
    event: Event[StateT]

    @property
    def state(self) -> StateT:
        return self.event.data


@dataclass(frozen=True, slots=True)
class Loaded:
    seq: int
    """The subject's last sequence: what a conditional append must expect."""
    memory: Memory | None
    """Never pending, and with `body_seq` set."""
    stored: Stored[Memory] | None = None
    """The event that `memory` comes from."""

    @property
    def is_unconfirmed(self) -> bool:
        """Whether it is a successor that counts only because its predecessor names it."""
        return self.stored is not None and self.stored.state.status == "pending"


ABSENT = Loaded(0, None)
