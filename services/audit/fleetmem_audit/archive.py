"""A tenant's sealed periods, as files. A period exists once its seal does, and its files never change."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from fleetmem_audit.domain import seals
from fleetmem_audit.domain.blocks import Block
from fleetmem_audit.domain.seals import Seal
from fleetmem_contracts.audit.files import Listing, Period, tenant_folder
from fleetmem_contracts.audit.verifier import Discrepancy
from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.durable import replace_durably, sync_folder, write_private


@dataclass(frozen=True)
class Archive:
    """Its methods block. With no `root`, it is empty."""

    root: Path | None
    tenant: str
    keys: dict[str, Ed25519PublicKey] = field(repr=False)
    """Those whose seals are trusted, by their hex."""

    @property
    def folder(self) -> Path:
        assert self.root
        return self.root / tenant_folder(self.tenant)

    def listing(self) -> Listing:
        with usable():
            names = os.listdir(self.folder) if self.root and self.folder.exists() else ()
        return Listing.of(names)

    def seal(self, period: Period) -> Seal | None:
        """None if it is gone, or is not the seal of that period. Its signature is not checked."""
        with usable():
            try:
                seal = Seal.model_validate_json((self.folder / period.seal_file).read_bytes())
            except (FileNotFoundError, ValidationError):
                return None
        return seal if (seal.tenant, seal.period) == (self.tenant, period) else None

    def trusted(self, period: Period | None) -> Seal | None:
        seal = self.seal(period) if period else None
        key = self.keys.get(seal.public_key) if seal else None
        return seal if seal and key and seal.is_signed_by(key) else None

    def block(self, seal: Seal, index: int) -> Block | None:
        chunk, before = seal.chunks[index], seal.chunks[index - 1].tip if index else seal.start
        with usable():
            try:
                with (self.folder / seal.period.records_file).open("rb") as file:
                    if not 0 <= chunk.offset <= chunk.offset + chunk.size <= os.fstat(file.fileno()).st_size:
                        return None
                    frame = os.pread(file.fileno(), chunk.size, chunk.offset)
            except FileNotFoundError:
                return None
        return seals.unpack(frame, before.head, chunk.tip)

    def problem(self, period: Period) -> Discrepancy | None:
        """Holds the seal against the keys, and each byte of the records against the seal."""
        if (seal := self.trusted(period)) is None:
            detail = f"The file {period.seal_file} was edited, or is another period's or tenant's."
            if (found := self.seal(period)) and found.public_key not in self.keys:
                detail = (
                    f"The file {period.seal_file} names the key {found.public_key[:64]}. "
                    "If that key was yours, add it to FLEETMEM_AUDIT_EARLIER_KEYS."
                )
            return Discrepancy(kind="seal_invalid", detail=detail, record=period.first)
        if period.is_expired:
            return None
        with usable():
            try:
                with (self.folder / period.records_file).open("rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
            except FileNotFoundError:
                return missing(period.first, period.last)
        return None if digest == seal.sha256 else edited(period)

    def require_whole(self, period: Period, after: int) -> None:
        """Before anything is deleted on the strength of it: it follows the record `after`, and has no problem."""
        if (
            problem := missing(after + 1, period.first - 1)
            if period.first > after + 1
            else self.problem(period)
        ):
            raise refusal(problem.detail)

    def changed_at(self, period: Period) -> int | None:
        """When the file system last saw either file written, renamed or replaced. None if one is gone."""
        folder, names = self.folder, (period.seal_file, period.records_file)
        with usable():
            try:
                return max(os.stat(f"{folder}/{name}").st_ctime_ns for name in names)
            except FileNotFoundError:
                return None

    # Only the holder of the folder's lock calls what follows.

    def append_to_draft(self, first: int, data: bytes) -> None:
        with usable():
            self.folder.mkdir(exist_ok=True)
            with self._draft(first).open("ab") as file:
                file.write(data)

    def drop_drafts(self) -> None:
        with usable():
            for draft in self.folder.glob(".*.partial"):
                draft.unlink()

    def commit(self, seal: Seal) -> None:
        """The seal comes last. Records that a crash leaves without one are replaced at the next attempt."""
        period = seal.period
        with usable():
            if not period.is_expired:
                with self._draft(period.first).open("r+b") as file:
                    os.fsync(file.fileno())
                replace_durably(self._draft(period.first), self.folder / period.records_file)
                sync_folder(self.folder.parent)
            write_private(self.folder / period.seal_file, seal.model_dump_json().encode())

    def delete(self, period: Period) -> None:
        with usable():
            if not period.is_expired:
                (self.folder / period.records_file).unlink(missing_ok=True)
            (self.folder / period.seal_file).unlink(missing_ok=True)

    def _draft(self, first: int) -> Path:
        return self.folder / f".{first}.partial"


def missing(first: int, last: int) -> Discrepancy:
    detail = f"Records {first} to {last} are neither in NATS nor in the folder of sealed periods."
    return Discrepancy(kind="seal_missing", detail=detail, record=first)


def edited(period: Period) -> Discrepancy:
    detail = f"The file {period.records_file} does not hold what {period.seal_file} says."
    return Discrepancy(kind="seal_differs", detail=detail, record=period.first)


def refusal(detail: str) -> FleetmemError:
    return FleetmemError("conflict", f"{detail} Call verify_audit.")


@contextmanager
def usable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FleetmemError(
            "unavailable",
            f"The folder of sealed periods cannot be used ({error.strerror}). See FLEETMEM_AUDIT_ARCHIVE_DIR.",
        ) from None
