"""Measured figures, printed as they come."""

import time
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median, quantiles


@dataclass
class Figures:
    values: dict[str, float] = field(default_factory=dict)

    def add(self, name: str, value: float, unit: str = "", target: str = "") -> float:
        self.values[name] = value
        shown = f"{value:,.0f}" if value >= 100 or isinstance(value, int) else f"{value:.{1 if unit else 3}f}"
        print(f"{name:<72}{shown:>8} {unit:<4}{target and f'  target: {target}'}".rstrip(), flush=True)
        return value

    def times(self, name: str, millis: Sequence[float]) -> float:
        """Returns the median."""
        middle = self.add(f"{name}, p50", median(millis), "ms")
        self.add(f"{name}, p95", quantiles(millis, n=20, method="inclusive")[-1], "ms")
        return middle

    def medians(self, name: str, millis: Mapping[str, Sequence[float]]) -> dict[str, float]:
        """The times of each contender."""
        return {contender: self.times(f"{name}, {contender}", each) for contender, each in millis.items()}

    def ratio(
        self,
        name: str,
        values: Mapping[str, float],
        ours: str,
        other: str | None,
        *,
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        """Of two contenders, if both were measured."""
        if ours not in values or other is None or not values.get(other):
            return
        name, value = f"{name}, {ours} / {other}", values[ours] / values[other]
        if at_most is not None:
            self.at_most(name, value, at_most)
        elif at_least is not None:
            self.at_least(name, value, at_least)
        else:
            self.add(name, value)

    def at_most(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self.add(name, value, unit, f"{bound:,g} at most{'' if value <= bound else ', MISSED'}")

    def at_least(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self.add(name, value, unit, f"{bound:,g} at least{'' if value >= bound else ', MISSED'}")


async def timed(work: Awaitable[object]) -> float:
    """In milliseconds."""
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000
