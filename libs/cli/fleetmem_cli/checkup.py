"""The checks of `fleetmem doctor`. They change nothing, and download nothing."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import httpx

from fleetmem import Client
from fleetmem.endpoint import Endpoint
from fleetmem.exchange import no_answer
from fleetmem_cli import gateway
from fleetmem_cli.settings import CommandSettings
from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.certificate import expiry_of
from fleetmem_runtime.settings import load
from fleetmem_store.guard import is_full
from fleetmem_supervisor import debian
from fleetmem_supervisor.nats_server import NatsServer

_LOW_DISK_BYTES = 2**30
_RENEW_WITHIN = timedelta(days=14)
Status = Literal["ok", "warning", "failed"]
Finding = tuple[Status, str]


class Check(NamedTuple):
    check: str
    status: Status
    detail: str


def checks() -> Iterator[Check]:
    """Stops at a failure that would only make the later checks fail too."""
    if not load(CommandSettings).url:
        yield _run("nats-server", _nats_server)
        yield _run("data folder", _data_folder)
    try:
        endpoint = gateway.endpoint()
        client = Client(endpoint.url, endpoint.key, retries=0)
    except FleetmemError as error:
        yield Check("gateway", "failed", error.detail)
        return
    with client:
        if local := gateway.local_instance(endpoint):
            if local.certificate:
                yield _run("certificate", partial(_certificate, local.certificate))
            yield from (Check(job, "failed", cause) for job, cause in local.failures.items())
        steps: dict[str, Callable[[], Finding]] = {
            "gateway": lambda: _ready(endpoint),
            "key": lambda: _key(client),
            "recall": lambda: _recall(client),
        }
        for name, step in steps.items():
            yield (done := _run(name, step))
            if done.status == "failed":
                return


def _run(name: str, check: Callable[[], Finding]) -> Check:
    try:
        return Check(name, *check())
    except FleetmemError as error:
        return Check(name, "failed", error.detail)


def _nats_server() -> Finding:
    server = NatsServer.find(load(CommandSettings).nats_server)
    if server is None:
        then = "fetches it through apt" if debian.has_apt() else "says how to install it"
        return "warning", f"Not found; `fleetmem up` {then}."
    warning = server.weakness or server.advice
    return ("warning", warning) if warning else ("ok", str(server))


def _data_folder() -> Finding:
    folder = gateway.local_folder()
    nearest = next(path for path in (folder.path, *folder.path.parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        return "failed", f"{folder.path} cannot be written; choose another with --data or FLEETMEM_DATA."
    for file in (folder.admin_key, folder.agent_key, folder.hash_key):
        if file.exists() and file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            return "warning", f"{file} is open to other users; give it mode 600."
    if folder.refusal_file.exists():
        return "failed", f"At its last start: {folder.refusal_file.read_text()}"
    if is_full(nearest):
        return "failed", f"The disk of {folder.path} is full."
    free = shutil.disk_usage(nearest).free
    return "ok" if free > _LOW_DISK_BYTES else "warning", f"{folder.path}, with {free / 2**30:,.1f} GiB free"


def _certificate(file: Path) -> Finding:
    try:
        end = expiry_of(file)
    except FleetmemError:
        return "failed", f"{file} cannot be read as a certificate, so the next start will fail."
    if (left := end - datetime.now(UTC)) < timedelta():
        return "failed", f"{file} expired on {end:%Y-%m-%d}."
    return "warning" if left < _RENEW_WITHIN else "ok", f"{file} expires on {end:%Y-%m-%d}"


def _ready(endpoint: Endpoint) -> Finding:
    try:
        response = httpx.get(f"{endpoint.url}/readyz", timeout=10, **endpoint.http_options())
        answer = response.json()
    except httpx.RequestError as error:
        return "failed", no_answer(endpoint.url, error)
    except ValueError:
        answer = None
    match answer:
        case {"status": "ready", "degraded": [{"stage": str(stage), "reason": str(reason)}, *_]}:
            return "warning", f"{endpoint.url} is ready, but not its {stage}: {reason}"
        case {"status": "ready"}:
            return "ok", f"{endpoint.url} is ready"
        case {"detail": str(detail)}:
            return "failed", f"{endpoint.url}: {detail}"
    return "failed", f"{endpoint.url} does not answer as a fleetmem gateway does."


def _key(client: Client) -> Finding:
    identity = client.whoami()
    return "ok", f"{identity.principal}, with the role {identity.role}, in the tenant {identity.tenant}"


def _recall(client: Client) -> Finding:
    degraded = client.recall("fleetmem doctor", limit=1).degraded
    if degraded:
        return "failed", "Degraded: " + "; ".join(f"{each.stage} ({each.reason})" for each in degraded)
    return "ok", "both indexes answer, and are current"
