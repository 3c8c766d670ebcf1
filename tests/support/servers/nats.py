"""NATS processes: a bare one, one as in Compose, or three as in Kubernetes."""

import json
import os
import shutil

from fleetmem_bus.connection import MAX_PAYLOAD
from fleetmem_cli.settings import CommandSettings
from fleetmem_supervisor.nats_server import NatsServer
from tests.support.deployment import CLUSTER_CONFIG, variables_in
from tests.support.installation import free_port
from tests.support.servers.process import Process, answers


def nats_program():
    """The one that is pinned, unless FLEETMEM_NATS_SERVER names another."""
    named = CommandSettings().nats_server
    program = NatsServer.find(named) if named else NatsServer.fetch()
    assert not program.weakness, program.weakness
    return program


def oldest_nats_program():
    """2.10, which the first release pinned."""
    program = NatsServer.fetch("trixie")
    assert program.version[:2] == (2, 10), program
    return program


def bare_nats(folder, *options):
    """A process with a `url`, not yet launched: JetStream alone, without a deployment's accounts."""
    (config := folder / "nats.conf").write_text(f"max_payload: {MAX_PAYLOAD}\n")
    port = free_port()
    where = ("--store_dir", folder, "--addr", "127.0.0.1", "--port", port)
    command = [nats_program().path, "--config", config, "--jetstream", *where, *options]
    process = Process("nats", command, folder, lambda: "Server is ready" in process.said())
    process.url = f"nats://127.0.0.1:{port}"
    return process


def nats_servers(count, secrets, data, logs, program=None):
    """Processes, each with a `url` and a `monitor` URL, not yet launched."""
    program = program or nats_program()
    config, routing = secrets.nats_config, [f"127.0.0.1:{free_port()}" for _ in range(count)]
    if count > 1:
        config = shutil.copy(CLUSTER_CONFIG, config.parent)
    given = variables_in(secrets.path / "nats.env")
    routes = json.dumps([f"nats://route:{given['NATS_ROUTE_PASSWORD']}@{address}" for address in routing])

    def server(name, address):
        port, monitor_port = free_port(), free_port()
        listening = ("--addr", "127.0.0.1", "--port", port, "--http_port", monitor_port)
        monitor = f"http://127.0.0.1:{monitor_port}"
        process = Process(
            name,
            [program.path, "--config", config, "--store_dir", data / name, *listening],
            logs,
            lambda: answers(f"{monitor}/healthz"),
            env={
                **os.environ,
                **given,
                "NATS_NAME": name,
                "NATS_ROUTE_LISTEN": address,
                "NATS_ROUTES": routes,
            },
        )
        process.url, process.monitor = f"nats://127.0.0.1:{port}", monitor
        return process

    return [server(f"nats-{number}", address) for number, address in enumerate(routing)]
