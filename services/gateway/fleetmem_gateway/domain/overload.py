"""How many interactive calls may run at once. The limit follows the time that they take."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.base import Operation

FLOOR = 64
"""So many are admitted however slow they are, unless there is a flood."""
FLOOD_FLOOR = 16
"""Enough for full throughput. In a flood most are refused anyway, so those admitted had better be quick."""
_FLOOD_PAUSE = 2
AT_REST = 72
"""The limit to begin with, and the one that it returns to after an overload."""
_RISE, _FALL = 0.1, 0.5
"""For each call. They balance when one call in six is slower than the target."""
_PAUSE_STEP, _LONGEST_PAUSE = 0.005, 5
"""A refusal lengthens `retry_after` by a step, and a finished call shortens it: retries then cost little time."""
_INTERACTIVE_SECONDS = 30


class Overloaded(FleetmemError):
    def __init__(self, retry_after: int) -> None:
        super().__init__(
            "unavailable",
            "Too many calls are in flight to answer in time (FLEETMEM_TARGET_CALL_SECONDS).",
            retry_after,
        )


def is_interactive(operation: Operation[Any, Any]) -> bool:
    """Long polls, bulk work and audits are slow by nature, so their time says nothing of the load."""
    return operation.seconds <= _INTERACTIVE_SECONDS and operation.service != "audit"


class AdaptiveLimit:
    """Past full throughput, more calls at once only wait longer. So slow calls lower it, and quick ones raise it."""

    def __init__(self, target_seconds: float) -> None:
        self.limit: float = AT_REST
        self._running = 0
        self._pause = 1.0
        self._by_holder: Counter[Hashable] = Counter()
        self._target_seconds = target_seconds

    def enter(self, holder: Hashable) -> None:
        if self._running + 1 > self.limit and not self._is_crowded_out(holder):
            self._pause = min(self._pause + _PAUSE_STEP, _LONGEST_PAUSE)
            raise Overloaded(round(self._pause))
        self._running += 1
        self._by_holder[holder] += 1

    def leave(self, holder: Hashable, seconds: float) -> None:
        if seconds > self._target_seconds:
            # Very slow calls lower it faster.
            self.limit -= _FALL * seconds / self._target_seconds
        # A limit that is far from reached has not been shown to be too low.
        elif self.limit < max(AT_REST, 1.5 * self._running):
            self.limit += _RISE
        self._pause = max(self._pause - _PAUSE_STEP, 1)
        # The pause grows only while refusals outnumber the calls that finish.
        self.limit = max(self.limit, FLOOD_FLOOR if self._pause >= _FLOOD_PAUSE else FLOOR)
        self._running -= 1
        self._by_holder[holder] -= 1
        if not self._by_holder[holder]:
            del self._by_holder[holder]

    def _is_crowded_out(self, holder: Hashable) -> bool:
        """One holder may use the whole limit, but the others still get half of it between them."""
        largest = max(self._by_holder.values())
        return self._by_holder[holder] < largest and self._running - largest + 1 <= self.limit / 2
