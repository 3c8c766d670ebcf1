"""The NATS server of a data folder."""

import asyncio
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from nats.aio.client import Client
from pydantic import SecretStr

from fleetmem_bus.connection import connect
from fleetmem_bus.settings import BusSettings
from fleetmem_contracts.hosts import LOOPBACK
from fleetmem_supervisor.accounts import PublishersFile
from fleetmem_supervisor.children import Child
from fleetmem_supervisor.durable import write_private
from fleetmem_supervisor.folder import DataFolder
from fleetmem_supervisor.nats_config import for_folder
from fleetmem_supervisor.nats_server import NatsServer

USER = "fleetmem"


@dataclass(frozen=True)
class LocalBus:
    """The caller must hold the folder's lock."""

    folder: DataFolder
    server: NatsServer
    port: int
    password: str = field(default_factory=lambda: secrets.token_hex(24), repr=False)

    @property
    def url(self) -> str:
        return f"nats://{LOOPBACK}:{self.port}"

    def child(self, on_spawn: Callable[[Sequence[str], int], None]) -> Child:
        file = self.folder.nats_config
        PublishersFile.beside(file).ensure()
        text = for_folder(
            f"{LOOPBACK}:{self.port}",
            self.folder.streams,
            USER,
            self.password,
            syncs=self.server.syncs,
        )
        write_private(file, text.encode())
        # Go's default lets the heap grow to twice what is in use, which is mostly the table of subjects.
        environment = {"GOGC": "40", **os.environ}
        return Child(["nats"], [str(self.server.path), "--config", str(file)], environment, on_spawn)

    async def is_ready(self) -> bool:
        """NATS accepts clients only once it has recovered its streams."""
        try:
            async with asyncio.timeout(1):
                reader, writer = await asyncio.open_connection(LOOPBACK, self.port)
                try:
                    return (await reader.readline()).startswith(b"INFO")
                finally:
                    writer.close()
        except OSError:
            return False


def connect_locally(url: str, password: str) -> AbstractAsyncContextManager[Client]:
    """Ignores the FLEETMEM_NATS_* settings, which may name another server."""
    settings = BusSettings(
        nats_url=url, nats_user=USER, nats_password=SecretStr(password), nats_ca_file=None, stream_replicas=1
    )
    return connect(settings)
