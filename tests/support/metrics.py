"""Reads the metrics of running processes."""

import socket
from collections import Counter
from contextlib import suppress

from prometheus_client.parser import text_string_to_metric_families

from tests.support.agents import http
from tests.support.installation import free_port


def free_port_pair():
    """For `fleetmem up`, which takes FLEETMEM_METRICS_PORT and the next."""
    for _ in range(100):
        port = free_port()
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port + 1)):
            return port
    raise AssertionError("No two neighbouring ports are free.")


def ports_of(installation):
    first = int(installation.env["FLEETMEM_METRICS_PORT"])
    return first, first + 1


def scrape(*ports):
    """Each series, as a name and its labels, summed over the processes."""
    series = Counter()
    for port in ports:
        for family in text_string_to_metric_families(http().get(f"http://127.0.0.1:{port}/metrics").text):
            for sample in family.samples:
                series[sample.name, frozenset(sample.labels.items())] += sample.value
    return series


def total(series, name, **labels):
    return sum(value for (found, has), value in series.items() if found == name and has >= labels.items())
