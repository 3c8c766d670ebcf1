"""Takes what one `fleetmem up` needs for itself: the data folder and the port."""

import errno
import fcntl
import os
import secrets
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.accounts import PublishersFile
from fleetmem_supervisor.children import say
from fleetmem_supervisor.durable import write_private
from fleetmem_supervisor.folder import DataFolder, read_key

FORMAT = 1
HOST = "127.0.0.1"
_DYING_SECONDS = 1
"""How long a process that was just killed may take to let go of a lock or a port."""


@contextmanager
def locked(folder: DataFolder) -> Iterator[None]:
    """The kernel holds the lock, so none is left behind by a crash."""
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder.path / "up.lock").open("a") as lock:
        if not _soon(lambda: _try_lock(lock)):
            instance = folder.instance()
            where = f" (at {instance.url})" if instance and instance.running else ""
            raise FleetmemError(
                "conflict",
                f"The data folder {folder.path} is locked by another `fleetmem up`{where}; "
                "stop that one, or choose another folder with --data.",
            )
        _check_format(folder)
        _end_orphans(folder)
        try:
            yield
        finally:
            folder.instance_file.unlink(missing_ok=True)


def is_locked(folder: DataFolder) -> bool:
    with (folder.path / "up.lock").open("a") as lock:
        return not _try_lock(lock)


def hash_key(folder: DataFolder) -> str:
    if given := os.environ.get("FLEETMEM_HASH_KEY"):
        if len(given) < 32:
            raise FleetmemError("invalid", "FLEETMEM_HASH_KEY must have at least 32 characters.")
        return given
    if not folder.hash_key.exists() and not folder.streams.exists():
        write_private(folder.hash_key, f"{secrets.token_hex(32)}\n".encode())
    if not folder.hash_key.exists() or len(key := read_key(folder.hash_key)) < 32:
        raise FleetmemError(
            "conflict",
            f"{folder.hash_key} is missing or damaged, and the memories beside it cannot be found without it; "
            "restore it from a backup, or give its value as FLEETMEM_HASH_KEY.",
        )
    return key


def check_port(port: int, chosen_by: str = "--port") -> None:
    try:
        if _soon(lambda: _free(port)):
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
        if kept != other_than and _soon(lambda: _free(kept)):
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


def _check_format(folder: DataFolder) -> None:
    file = folder.path / "format"
    if not file.exists():
        # A folder that holds other files too, such as /tmp, keeps its mode; what is written there is private.
        if {entry.name for entry in folder.path.iterdir()} == {"up.lock"}:
            with suppress(PermissionError):
                folder.path.chmod(0o700)
        write_private(file, f"{FORMAT}\n".encode())
    try:
        found = int(file.read_bytes())
    except ValueError:
        raise FleetmemError(
            "conflict", f"{file} does not hold a format number, so this is no data folder of fleetmem's."
        ) from None
    if found > FORMAT:
        raise FleetmemError(
            "conflict",
            f"The data folder {folder.path} was written by a later fleetmem (format {found}); upgrade this one.",
        )
    # A migration goes here, after `fleetmem_backup.saving.save` has put an archive of the folder beside it.
    if found < FORMAT:
        raise FleetmemError("conflict", f"This fleetmem cannot open format {found}, which {folder.path} has.")


def _end_orphans(folder: DataFolder) -> None:
    """Children end with their supervisor, unless their lifelines were killed as well."""
    instance = folder.instance()
    # A live supervisor without this lock means that the folder is a copy of its own.
    if instance is None or instance.running:
        return
    for process in instance.processes.values():
        if process.alive:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process.pid, signal.SIGKILL)
    _soon(lambda: not any(process.alive for process in instance.processes.values()), seconds=10)


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _free(port: int) -> bool:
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


def _soon(holds: Callable[[], bool], seconds: float = _DYING_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
