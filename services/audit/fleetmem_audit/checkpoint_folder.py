"""Checkpoints as files, outside NATS. Replicas may share the folder: files appear whole and never change."""

import os
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from fleetmem_contracts.audit.checkpoints import Checkpoint
from fleetmem_contracts.audit.records import sha256
from fleetmem_contracts.errors import FleetmemError

KEPT = 4
_NAME = re.compile(r"[0-9]{20}-[0-9a-f]{16}\.json")


@dataclass
class Held:
    checkpoints: dict[str, Checkpoint] = field(default_factory=dict)
    """By file name, shortest chain first."""
    unreadable: list[str] = field(default_factory=list)


class CheckpointFolder:
    def __init__(self, root: Path) -> None:
        self._root = root
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _unusable(error) from None

    def read(self, tenant: str) -> Held:
        try:
            while True:
                # A file that vanishes was pruned by a replica, after it wrote a later one.
                with suppress(FileNotFoundError):
                    return self._read(self._folder(tenant))
        except OSError as error:
            raise _unusable(error) from None

    def write(self, checkpoint: Checkpoint, extended: Held) -> None:
        """Prunes only checkpoints that the new one is known to extend, so no evidence is lost."""
        folder = self._folder(checkpoint.tenant)
        name = f"{checkpoint.records:020}-{checkpoint.head[:16]}.json"
        if name in extended.checkpoints:
            return
        draft = folder / f".{uuid.uuid4().hex}.draft"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("w", encoding="utf-8") as file:
                    file.write(checkpoint.model_dump_json() + "\n")
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(folder / name)
            finally:
                draft.unlink(missing_ok=True)
            _sync(folder)
            for old in list(extended.checkpoints)[: 1 - KEPT]:
                (folder / old).unlink(missing_ok=True)
        except OSError as error:
            raise _unusable(error) from None

    def _folder(self, tenant: str) -> Path:
        # The hash keeps `Acme` and `acme` apart where file names ignore case.
        return self._root / f"{re.sub(r'[^A-Za-z0-9_-]', '_', tenant)[:64]}.{sha256(tenant.encode())[:16]}"

    def _read(self, folder: Path) -> Held:
        held = Held()
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if _NAME.fullmatch(path.name) and not path.is_symlink():
                try:
                    held.checkpoints[path.name] = Checkpoint.model_validate_json(path.read_bytes())
                except ValidationError:
                    held.unreadable.append(path.name)
        return held


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _unusable(error: OSError) -> FleetmemError:
    return FleetmemError(
        "unavailable",
        f"The checkpoint folder cannot be used ({error.strerror}). See FLEETMEM_AUDIT_CHECKPOINT_DIR.",
    )
