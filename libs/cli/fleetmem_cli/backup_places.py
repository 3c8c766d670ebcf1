"""Which installation `fleetmem backup` works on, given `--data` and the settings."""

import os
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from fleetmem_backup import places
from fleetmem_cli import gateway
from fleetmem_cli.settings import CommandSettings
from fleetmem_runtime.settings import load
from fleetmem_supervisor.folder import DataFolder


def source(data: Path | None) -> AbstractAsyncContextManager[places.Place]:
    if _is_cluster(data):
        return places.cluster()
    folder = DataFolder.at(data) if data else gateway.local_folder()
    return places.source(folder, load(CommandSettings).nats_server)


def target(data: Path | None, hash_key: str) -> AbstractAsyncContextManager[places.Place]:
    if _is_cluster(data):
        return places.cluster()
    settings = load(CommandSettings)
    return places.target(DataFolder.at(data or settings.data), settings.nats_server, hash_key)


def _is_cluster(data: Path | None) -> bool:
    return data is None and bool(os.environ.get("FLEETMEM_NATS_URL"))
