"""The hash key of a data folder."""

import os
import secrets

from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.durable import write_private
from fleetmem_supervisor.folder import DataFolder, read_key


def ensure_hash_key(folder: DataFolder) -> str:
    """FLEETMEM_HASH_KEY, or else the folder's own. Only a folder with no streams gets a new one."""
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
