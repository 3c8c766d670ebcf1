"""The pauses between the attempts of a retry loop."""

from collections.abc import Iterator
from itertools import count


def pauses(first: float, longest: float, *, attempts: int | None = None) -> Iterator[float]:
    """Seconds that double from `first` up to `longest`: `attempts` pauses, or else without end."""
    pause = min(first, longest)
    for _ in count() if attempts is None else range(attempts):
        yield pause
        pause = min(2 * pause, longest)
