"""Kills and pauses the processes of a cluster, and brings them back."""

import random
import signal
import time
from dataclasses import dataclass

import httpx

from tests.support.agents import http
from tests.support.installation import START_SECONDS, wait_until

STORES = ("LOG leader", "ACCESS leader", "qdrant", "opensearch")
_ELECTION_SECONDS = 10
"""NATS replaces a silent leader after 4 to 9 seconds."""


@dataclass(frozen=True)
class Fault:
    action: str
    target: str

    def __str__(self):
        return f"{self.action} {self.target}"


def schedule(services, count, seed):
    """Two lists, which run at the same time. Neither repeats a fault until it has had every one."""
    rng = random.Random(seed)

    def dealt(first, deck, size):
        faults = first + rng.sample([fault for fault in deck if fault not in first], len(deck) - len(first))
        while len(faults) < size:
            faults += rng.sample(deck, len(deck))
        return faults[:size]

    def both(targets):
        return [Fault(action, target) for target in targets for action in ("kill", "pause")]

    of_stores = count * 2 // 5
    stores = [*both(STORES), Fault("kill", "every NATS server")]
    # The shortest run, too, loses a writer, a leader and an index.
    return (
        dealt([Fault("kill", "ingest")], both(services), count - of_stores),
        dealt([Fault("kill", "LOG leader"), Fault("kill", "qdrant")], stores, of_stores),
    )


class Nemesis:
    def __init__(self, cluster, clock):
        self._cluster = cluster
        self._clock = clock
        self.done = []

    def inflict(self, faults, seed, pace):
        """`pace(share)` returns when that share of the faults is due, so that they are spread over the load."""
        rng = random.Random(seed)
        for number, fault in enumerate(faults, 1):
            pace(number / (len(faults) + 1))
            processes, began = self._processes(fault.target, rng), self._clock()
            for process in processes:
                process.kill() if fault.action == "kill" else process.signal(signal.SIGSTOP)
            time.sleep(rng.uniform(1, _ELECTION_SECONDS + 2 if fault.action == "pause" else 3))
            for process in processes:
                process.signal(signal.SIGCONT)
            self.heal(processes)
            self.done.append(fault)
            names = ", ".join(process.name for process in processes)
            print(f"{began:7.1f} to {self._clock():.1f} s  {fault} ({names})", flush=True)

    def heal(self, processes):
        """As a supervisor would: a service that starts while NATS has no leader exits, and is started again."""

        def well():
            for process in processes:
                if not process.running:
                    process.launch()
            return all(process.ready() for process in processes) or time.sleep(0.3)

        wait_until(well, START_SECONDS, f"{processes[0].name} to recover")

    def _processes(self, target, rng):
        cluster = self._cluster
        if target in cluster.services:
            return [rng.choice(cluster.services[target])]
        if target.endswith(" leader"):
            return [wait_until(lambda: self._leader(target.split()[0]), 120, f"a {target}")]
        return cluster.nats_servers if target == "every NATS server" else [getattr(cluster, target)]

    def _leader(self, stream):
        for server in self._cluster.nats_servers:
            try:
                accounts = http().get(f"{server.monitor}/jsz?streams=true").json().get("account_details", ())
            except httpx.TransportError:
                continue
            for held in (each for account in accounts for each in account.get("stream_detail", ())):
                if held["name"] == stream and held["cluster"].get("leader") == server.name:
                    return server
        return None
