"""`make chaos`: load and faults on a three-node cluster on loopback, and then a check of what was recorded."""

import json
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import click

from fleetmem_bus.permissions import SERVICES
from tests.chaos import surveying
from tests.chaos.checker import check
from tests.chaos.faults import Nemesis, schedule
from tests.chaos.planting import plant
from tests.chaos.workload import WORKERS, Clients, Workload
from tests.support.cluster import Cluster
from tests.support.servers.opensearch import opensearch


@click.command()
@click.option(
    "--seed", default=1, show_default=True, help="Fixes the faults and the workers' choices, not timing."
)
@click.option("--operations", default=10_000, show_default=True, help="The least number to be acknowledged.")
@click.option("--faults", default=50, show_default=True)
@click.option(
    "--replicas", default=2, show_default=True, help="Of each service. Gateway and ingest have two or more."
)
@click.option(
    "--minutes", default=30, show_default=True, help="After this the load stops, and the run fails."
)
def main(seed, operations, faults, replicas, minutes):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.filterwarnings("ignore", "Api key is used with an insecure connection")
    folder = Path(tempfile.mkdtemp(prefix="fleetmem-chaos-"))
    print(f"Seed {seed}. If the run fails, its logs and history stay in {folder}.", flush=True)
    counts = dict.fromkeys(SERVICES, replicas) | dict.fromkeys(("gateway", "ingest"), max(replicas, 2))
    with opensearch(folder) as lexical, Cluster(folder, lexical, counts, nats_nodes=3) as cluster:
        clients = Clients(cluster)
        try:
            done = _shake(cluster, clients, seed, operations, faults, minutes)
            _describe(clients, done)
            failed = _judge(cluster, clients)
        finally:
            (folder / "history.jsonl").write_text(
                "".join(f"{json.dumps(vars(call))}\n" for call in clients.calls)
            )
        if failed:
            sys.exit("FAILED")
        missed = [rule for rule, found in check(clients.calls, plant(cluster, clients)).items() if not found]
        if missed:
            sys.exit(f"FAILED: the checker missed what was planted for: {', '.join(missed)}.")
        print("With damage planted in the cluster, every rule fails, as it should.")
    shutil.rmtree(folder)


def _shake(cluster, clients, seed, operations, faults, minutes):
    workload, nemesis = Workload(clients, seed), Nemesis(cluster, clients.now)

    def pace(share):
        while sum(call.acknowledged for call in clients.calls) < share * operations:
            time.sleep(0.5)
            assert not workload.stopping.is_set(), "The load has stopped."
        assert not workload.stopping.is_set(), f"The run did not finish in {minutes} minutes."

    limit = threading.Timer(60 * minutes, workload.stopping.set)
    limit.start()
    with ThreadPoolExecutor(WORKERS + 2) as pool:
        try:
            workers = [pool.submit(workload.work, number) for number in range(WORKERS)]
            lists = schedule(SERVICES, faults, seed)
            for inflicting in as_completed(
                [pool.submit(nemesis.inflict, each, seed, pace) for each in lists]
            ):
                inflicting.result()
            pace(1)
        finally:
            workload.stopping.set()
            limit.cancel()
    for worker in workers:
        worker.result()
    return nemesis.done


def _describe(clients, faults):
    acknowledged = [call for call in clients.calls if call.acknowledged]
    kinds = ", ".join(
        f"{n} {name}" for name, n in Counter(call.operation for call in acknowledged).most_common()
    )
    kills = sum(fault.action == "kill" for fault in faults)
    print(f"\n{len(faults)} faults in {clients.now():.0f} s: {kills} kills, {len(faults) - kills} pauses")
    print(f"{len(acknowledged)} operations acknowledged: {kinds}")
    print(f"{sum(call.attempts > 1 for call in acknowledged)} writes were retried;", end=" ")
    print(f"the slowest took {max(call.ended - call.began for call in acknowledged):.1f} s")
    print(
        f"{sum(bool(call.result.get('degraded')) for call in acknowledged)} answers said they were degraded"
    )
    print(
        f"{sum(call.status in (0, 503) for call in clients.calls)} calls met an outage and were not retried",
        flush=True,
    )


def _judge(cluster, clients):
    """Prints the verdict, and returns whether anything is wrong."""
    ended = [each.name for replicas in cluster.services.values() for each in replicas if not each.running]
    assert not ended, f"Nobody killed {', '.join(ended)}, yet it has exited."
    found = surveying.survey(cluster, clients)
    surveying.rebuild(cluster, found)
    print(f"{sum(verdict['records'] for verdict in found.audits.values())} audit records verified;", end=" ")
    print(", ".join(f"{len(held)} entries in the rebuilt {arm} index" for arm, held in found.rebuilt.items()))
    violations = check(clients.calls, found) | {"denied by NATS, or not Qdrant's protocol": cluster.faults()}
    for rule, evidence in violations.items():
        print(f"{len(evidence):7} {rule}", *evidence[:5], sep="\n          ", flush=True)
    return any(violations.values())


if __name__ == "__main__":
    main()
