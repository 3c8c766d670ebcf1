"""Checks and chooses the loopback ports of the gateway and of NATS."""

import errno
import socket
from contextlib import suppress

from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.accounts import PublishersFile
from fleetmem_supervisor.children import say
from fleetmem_supervisor.durable import write_private
from fleetmem_supervisor.folder import DataFolder
from fleetmem_supervisor.waiting import wait_until

HOST = "127.0.0.1"


def check_port(port: int, chosen_by: str = "--port") -> None:
    try:
        if wait_until(lambda: _is_free(port)):
            return
        cause = "is already in use"
    except OSError as error:
        cause = f"cannot be used ({error.strerror})"
    raise FleetmemError("conflict", f"Port {port} {cause}; choose another with {chosen_by}.")


def nats_port(folder: DataFolder, given: int | None, other_than: int) -> int:
    """The same at each start, since publishers hold the address. A copy of a running folder takes another."""
    file = folder.path / "nats.port"
    if given:
        check_port(given, "FLEETMEM_NATS_PORT")
        return given
    with suppress(OSError, ValueError, OverflowError):
        kept = int(file.read_bytes())
        if kept != other_than and wait_until(lambda: _is_free(kept)):
            return kept
        if PublishersFile.beside(folder.nats_config).read():
            say(
                f"Warning: port {kept} is in use, so publishers cannot reach NATS until a start finds it free."
            )
            return free_port(other_than)
    port = free_port(other_than)
    write_private(file, f"{port}\n".encode())
    return port


def free_port(other_than: int = 0) -> int:
    with socket.create_server((HOST, 0)) as listener:
        port: int = listener.getsockname()[1]
        return free_port(other_than) if port == other_than else port


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
            probe.listen()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise
    return True
