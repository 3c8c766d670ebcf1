"""Measured figures, printed as they come."""

import time
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from statistics import median, quantiles


@dataclass
class Figures:
    values: dict[str, float] = field(default_factory=dict)

    def add(self, name: str, value: float, unit: str = "", target: str = "") -> float:
        self.values[name] = value
        shown = f"{value:,.0f}" if value >= 100 or isinstance(value, int) else f"{value:.{1 if unit else 3}f}"
        print(f"{name:<66}{shown:>8} {unit:<4}{target and f'  target: {target}'}".rstrip(), flush=True)
        return value

    def times(self, name: str, millis: Sequence[float]) -> float:
        """Returns the median."""
        middle = self.add(f"{name}, p50", median(millis), "ms")
        self.add(f"{name}, p95", quantiles(millis, n=20, method="inclusive")[-1], "ms")
        return middle

    def at_most(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self.add(name, value, unit, f"{bound:,g} at most{'' if value <= bound else ', MISSED'}")

    def at_least(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self.add(name, value, unit, f"{bound:,g} at least{'' if value >= bound else ', MISSED'}")


async def timed(work: Awaitable[object]) -> float:
    """In milliseconds."""
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000
