"""Starts the stand-in for Qdrant."""

import secrets
import sys
from pathlib import Path

from tests.support.installation import free_port
from tests.support.servers.process import Process, answers

ROOT = Path(__file__).parents[3]
SPECIFICATION = ROOT.parent / "shared" / "data" / "qdrant-openapi.json"


def qdrant(folder):
    """A process with a `url` and a `key`, not yet launched. What it finds wrong goes to its `faults` file."""
    port, key = free_port(), secrets.token_hex(16)
    url, faults = f"http://127.0.0.1:{port}", folder / "qdrant-faults"
    faults.touch()
    command = [
        sys.executable,
        "-m",
        "tests.support.servers.qdrant_stand_in",
        port,
        key,
        folder / "qdrant",
        faults,
    ]
    if SPECIFICATION.exists():
        command.append(SPECIFICATION)
    process = Process(
        "qdrant", command, folder, lambda: answers(f"{url}/collections", headers={"api-key": key}), cwd=ROOT
    )
    process.url, process.key, process.faults = url, key, faults
    return process
