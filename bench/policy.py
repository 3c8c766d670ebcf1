"""What the default policy adds to a 1 KB write: the whole of screening as ingest asks for it, bus included."""

from statistics import median, quantiles

from bench.detectors import NOTE
from bench.figures import timed
from bench.run import Run
from fleetmem_bus import rpc
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.messages import Nothing
from fleetmem_contracts.operations.writing import Remember
from fleetmem_runtime.screening import screen

_RUNS = 500
_TEXTS = {
    "ordinary text": NOTE,
    "with an email (allowed)": f"{NOTE[:1000]} ask ada@example.com",
    "with a card (redacted)": f"{NOTE[:1000]} 4111 1111 1111 1111",
}


async def policy(run: Run) -> None:
    figures, caller = run.figures, Caller(tenant="bench", principal="bench", role="writer")
    pings: list[float] = []
    screenings: dict[str, list[float]] = {name: [] for name in _TEXTS}
    async with run.start("policy") as started, started.installation.nats() as client:
        for _ in range(_RUNS):
            pings.append(await timed(rpc.ask(client, "redaction", "ping", Nothing(), Nothing, 10)))
            for name, text in _TEXTS.items():
                screenings[name].append(
                    await timed(screen(client, caller, [Remember(content=text)], "memory"))
                )
        agent = await started.operator.agent()
        writes = [
            await timed(agent.call("remember", content=f"{n:03} {NOTE[:1020]}")) for n in range(_RUNS // 5)
        ]
    figures.times("an empty request on the bus", pings)
    for name, times in screenings.items():
        figures.at_most(f"screening 1 KB, {name}, p50", median(times), 1, "ms")
        figures.add(f"screening 1 KB, {name}, p5", quantiles(times, n=20)[0], "ms")
    write = figures.times("a whole 1 KB write", writes)
    figures.add("screening ordinary text, as a share of a write", median(screenings["ordinary text"]) / write)
