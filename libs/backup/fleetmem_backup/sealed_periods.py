"""The audit's sealed periods in an archive. A record is a part of a file: its path and offset, and its bytes."""

import json
import os
import re
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from itertools import groupby
from pathlib import Path

from fleetmem_bus.streams import Record
from fleetmem_contracts.audit.files import Listing, Period, tenant_folder
from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.durable import replace_durably, sync_folder

_PATH = re.compile(r"[\w-]+\.[0-9a-f]{16}/[0-9-]+\.(seal\.json|expired\.json|jsonl\.zst)", re.ASCII)
_PART_BYTES = 4 * 2**20


class Copy:
    """Notes where each chain begins in NATS, so that it can tell whether the files hold all that comes before."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._firsts: dict[str, int] = {}

    async def noting(self, blocks: AsyncIterable[Record]) -> AsyncIterator[Record]:
        async for block in blocks:
            if (tenant := block.subject.rpartition(".")[2]) not in self._firsts:
                self._firsts[tenant] = _first_number(block.data)
            yield block

    async def files(self) -> AsyncIterator[Record]:
        """After the blocks, since a period leaves NATS only once it is in a file."""
        periods = {folder: Listing.of(os.listdir(folder)).current for folder in self._folders()}
        covered = {folder.name: _covered(folder, found) for folder, found in periods.items()}
        for tenant, first in self._firsts.items():
            if (end := covered.get(tenant_folder(tenant), 0)) < first - 1:
                where = f"are not in {self._root}" if self._root else "have left NATS"
                raise FleetmemError(
                    "conflict",
                    f"The audit's sealed records of {tenant}, from number {end + 1}, {where}. Set "
                    "FLEETMEM_AUDIT_ARCHIVE_DIR to their folder, or pass --without-sealed-audit.",
                )
        for folder, found in periods.items():
            for period in found:
                for name in (
                    (period.seal_file,) if period.is_expired else (period.records_file, period.seal_file)
                ):
                    with (folder / name).open("rb") as file:
                        for offset in range(0, os.fstat(file.fileno()).st_size or 1, _PART_BYTES):
                            yield Record(offset, f"{folder.name}/{name}", file.read(_PART_BYTES))

    def _folders(self) -> list[Path]:
        return sorted({file.parent for file in self._root.glob("*.*/*.json")}) if self._root else []


def _covered(folder: Path, periods: list[Period]) -> int:
    end = 0
    for period in periods:
        if period.first == end + 1 and (period.is_expired or (folder / period.records_file).exists()):
            end = period.last
    return end


def _first_number(block: bytes) -> int:
    """A damaged block is for the verifier to report, and stops no backup."""
    try:
        return int(json.loads(block)["records"][0]["number"])
    except (ValueError, LookupError, TypeError):
        return 1


def check_target(root: Path | None, parts: Iterable[Record]) -> None:
    """The folder may hold only what an earlier attempt put there."""
    names: set[str] = set()
    for part in parts:
        if root is None:
            raise FleetmemError(
                "invalid",
                "The backup holds sealed periods of the audit. Set FLEETMEM_AUDIT_ARCHIVE_DIR to a folder for them. "
                "Nothing was changed.",
            )
        names.add(part.subject)
        if _PATH.fullmatch(part.subject) and (root / part.subject).exists():
            with (root / part.subject).open("rb") as file:
                if os.pread(file.fileno(), len(part.data), part.seq) != part.data:
                    raise _taken(root)
    if root and names:
        present = (f"{file.parent.name}/{file.name}" for file in root.glob("*.*/*"))
        if any(_PATH.fullmatch(name) and name not in names for name in present):
            raise _taken(root)


def _taken(root: Path) -> FleetmemError:
    return FleetmemError(
        "conflict",
        f"{root} holds sealed periods that are not this backup's. Set FLEETMEM_AUDIT_ARCHIVE_DIR to an empty "
        "folder. Nothing was changed.",
    )


def restore(root: Path, parts: Iterable[Record]) -> None:
    for name, own in groupby(parts, lambda part: part.subject):
        if _PATH.fullmatch(name):
            file = root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_name(f".{file.name}.partial")
            with draft.open("wb") as stream:
                stream.writelines(part.data for part in own)
                stream.flush()
                os.fsync(stream.fileno())
            replace_durably(draft, file)
    if root.exists():
        sync_folder(root)
        sync_folder(root.absolute().parent)
