"""How far each subscription has come. It is kept in STATE, and losing it only repeats wake-ups."""

import secrets

from pydantic import BaseModel

from fleetmem_contracts import subjects
from fleetmem_contracts.events.subscriptions import Subscription
from fleetmem_store.port import Records


class Position(BaseModel, frozen=True):
    version: int = 1
    after: int
    """All up to this sequence of LOG is acknowledged."""
    through: int | None = None
    """Where a webhook's present message ends, so that each attempt sends the same."""
    failures: int = 0
    not_before: float = 0
    """Unix time. Until then a replica is making an attempt, or the next one is not yet due."""
    nonce: str = ""

    def replace(self, **changes: object) -> "Position":
        return self.model_copy(update=changes)


class Positions:
    def __init__(self, state: Records) -> None:
        self._state = state

    async def load(self, subscription: Subscription) -> tuple[Position, int]:
        """With the sequence that `save` must expect."""
        if record := await self._state.last(_subject(subscription)):
            return Position.model_validate_json(record.data), record.seq
        return Position(after=subscription.after), 0

    async def save(self, subscription: Subscription, position: Position, expected: int) -> int:
        """Raises `WrongSequence` if another was first."""
        data = position.replace(nonce=secrets.token_hex(8)).model_dump_json().encode()
        return await self._state.append(_subject(subscription), data, expected)


def _subject(subscription: Subscription) -> str:
    return subjects.of_stream(subjects.STATE, "wakeups", subscription.id)
