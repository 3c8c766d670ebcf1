"""What the clients saw, and what the cluster held afterwards."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """One operation, with all its retries. `began` is before the first attempt, and `ended` after the last."""

    tenant: str
    operation: str
    arguments: dict
    began: float
    ended: float
    attempts: int
    status: int
    """0 if no attempt was answered."""
    result: dict

    @property
    def acknowledged(self):
        return self.status == 200

    @property
    def label(self):
        """Of a write: the word that begins its text, and no other."""
        return self.arguments["content"].split()[0]

    @property
    def erases(self):
        return self.acknowledged and self.arguments.get("mode") == "erase"

    @property
    def served(self):
        """The memories whose text the answer holds."""
        if not self.acknowledged:
            return []
        found = self.result.get("hits", self.result.get("memories", [self.result]))
        return [memory for memory in found if memory.get("content") is not None]


@dataclass
class Survey:
    """Taken once the faults have ended and the indexes have caught up."""

    listed: dict[str, list[dict]] = field(default_factory=dict)
    """Each tenant's memories, superseded ones too."""
    events: Counter = field(default_factory=Counter)
    """How often the log has each (memory id, verb)."""
    erasing: list[str] = field(default_factory=list)
    """Ids whose erasure did not finish."""
    on_disk: dict[str, set[str]] = field(default_factory=dict)
    """For each NATS server, the labels in its files of LOG."""
    audits: dict[str, dict] = field(default_factory=dict)
    indexed: dict[str, dict[str, dict]] = field(default_factory=dict)
    """For each index, its entries' facts by id."""
    rebuilt: dict[str, dict[str, dict]] = field(default_factory=dict)
