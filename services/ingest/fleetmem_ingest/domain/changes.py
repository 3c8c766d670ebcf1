"""What a decision returns. None means that the command changes nothing."""

from dataclasses import dataclass
from typing import Generic

from fleetmem_contracts.events.envelope import StateT


@dataclass(frozen=True, slots=True)
class Change(Generic[StateT]):
    verb: str
    state: StateT
