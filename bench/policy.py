"""What the default policy adds to a 1 KB write: `python -m bench.policy`, beside a running `fleetmem up`.

It times the whole of screening as ingest performs it, bus included, and whole writes in a tenant of its own.
"""

import argparse
import asyncio
import secrets
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial

from bench.detectors import NOTE
from fleetmem import AsyncClient
from fleetmem_bus.connection import connect
from fleetmem_bus.settings import BusSettings
from fleetmem_cli import gateway
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.operations.writing import Remember
from fleetmem_runtime.screening import screen

_TEXTS = {
    "ordinary text": NOTE,
    "text with an email, which is allowed": f"{NOTE[:1000]} ask ada@example.com",
    "text with a card, which is redacted": f"{NOTE[:1000]} 4111 1111 1111 1111",
}


async def _timed(work: Callable[[], Awaitable[object]], runs: int) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        await work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


async def measure(runs: int) -> None:
    operator, instance = gateway.endpoint("operator"), gateway.local_folder().instance()
    if instance is None:
        raise SystemExit("Start `fleetmem up` first.")
    bus = BusSettings(**instance.model_dump(include={"nats_url", "nats_user", "nats_password"}))
    caller = Caller(tenant=f"bench-{secrets.token_hex(4)}", principal="bench", role="writer")
    async with connect(bus) as client:
        screening = {
            name: await _timed(partial(screen, client, caller, [Remember(content=text)], "memory"), runs)
            for name, text in _TEXTS.items()
        }
    async with AsyncClient(operator.url, operator.key) as admin:
        key = (await admin.create_key("bench", "writer", tenant=caller.tenant)).key
    async with AsyncClient(operator.url, key) as writer:
        write, slow = await _timed(
            lambda: writer.remember(f"{secrets.token_hex(4)} {NOTE[:1015]}"), runs // 5
        )
    print(f"a whole write: p50 {write:.2f} ms, p95 {slow:.2f} ms")
    for name, (median, slow) in screening.items():
        print(f"screening {name}: p50 {median:.2f} ms, p95 {slow:.2f} ms, {median / write:.0%} of a write")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    asyncio.run(measure(max(parser.parse_args().runs, 10)))
