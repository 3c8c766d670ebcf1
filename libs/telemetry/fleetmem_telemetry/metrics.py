"""Prometheus metrics. Declare one at the top of a module, and its process serves it.

A label's values come from the source, such as an operation or an error's code: never a tenant, a principal or
users' text. Queries sum over processes, so they hold however the services are spread.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Generic, TypeVar

import prometheus_client
from prometheus_client.metrics import MetricWrapperBase

from fleetmem_contracts.errors import FleetmemError

MAX_SERIES = 1_000
"""For each metric. Past it, further label values are counted together as `other`."""
CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)

_MetricT = TypeVar("_MetricT", bound=MetricWrapperBase)

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]


class _Bounded(Generic[_MetricT]):
    def __init__(self, metric: _MetricT, labels: tuple[str, ...]) -> None:
        self._metric = metric
        self._labels = labels
        self._series: dict[tuple[str, ...], _MetricT] = {} if labels else {(): metric}

    def _of(self, labels: Mapping[str, str]) -> _MetricT:
        values = tuple(labels[name] for name in self._labels)
        if values not in self._series and len(self._series) >= MAX_SERIES:
            values = ("other",) * len(values)
        if values not in self._series:
            self._series[values] = self._metric.labels(*values)
        return self._series[values]


class Counter(_Bounded[prometheus_client.Counter]):
    """`fleetmem_<name>_total`."""

    def __init__(self, name: str, meaning: str, *labels: str) -> None:
        super().__init__(prometheus_client.Counter(f"fleetmem_{name}", meaning, labels), labels)

    def add(self, amount: float = 1, /, **labels: str) -> None:
        self._of(labels).inc(amount)


class Gauge(_Bounded[prometheus_client.Gauge]):
    """`fleetmem_<name>`."""

    def __init__(self, name: str, meaning: str, *labels: str) -> None:
        super().__init__(prometheus_client.Gauge(f"fleetmem_{name}", meaning, labels), labels)

    def set(self, value: float, /, **labels: str) -> None:
        self._of(labels).set(value)


class Timer(_Bounded[prometheus_client.Histogram]):
    """`fleetmem_<name>_seconds`, and `fleetmem_<name>_total` with one more label, `outcome`."""

    def __init__(self, name: str, meaning: str, *labels: str) -> None:
        histogram = prometheus_client.Histogram(f"fleetmem_{name}_seconds", meaning, labels, buckets=_SECONDS)
        super().__init__(histogram, labels)
        self.outcomes = Counter(name, meaning, *labels, "outcome")

    @contextmanager
    def timing(self, **labels: str) -> Iterator[None]:
        """The outcome is `ok`, a `FleetmemError`'s code, or `failed`."""
        start, outcome = time.perf_counter(), "failed"
        try:
            yield
            outcome = "ok"
        except FleetmemError as error:
            outcome = error.code
            raise
        finally:
            self._of(labels).observe(time.perf_counter() - start)
            self.outcomes.add(**labels, outcome=outcome)


def exposition() -> bytes:
    return prometheus_client.generate_latest()
