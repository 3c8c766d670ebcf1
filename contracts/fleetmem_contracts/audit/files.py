"""The names of the audit's files, which backups copy too."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from fleetmem_contracts.audit.records import sha256

_SEAL = re.compile(r"([0-9]{20})-([0-9]{20})\.(seal|expired)\.json")


def tenant_folder(tenant: str) -> str:
    # The hash keeps `Acme` and `acme` apart where file names ignore case.
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', tenant)[:64]}.{sha256(tenant.encode())[:16]}"


class Period(NamedTuple):
    """A run of records that was sealed, by their numbers. One that has expired has a seal, and no records."""

    first: int
    last: int
    is_expired: bool = False

    @classmethod
    def of(cls, seal_file: str) -> Self | None:
        match = _SEAL.fullmatch(seal_file)
        return cls(int(match[1]), int(match[2]), match[3] == "expired") if match else None

    @property
    def seal_file(self) -> str:
        return f"{self.first:020}-{self.last:020}.{'expired' if self.is_expired else 'seal'}.json"

    @property
    def records_file(self) -> str:
        return f"{self.first:020}.jsonl.zst"


@dataclass(frozen=True)
class Listing:
    """The periods in a tenant's folder."""

    expiry: Period | None = None
    kept: Sequence[Period] = ()
    """Oldest first."""
    leftovers: Sequence[Period] = ()
    """Those that the expiry covers, until they are deleted."""

    @classmethod
    def of(cls, file_names: Iterable[str]) -> Self:
        periods = sorted(filter(None, map(Period.of, file_names)))
        expiry = max((each for each in periods if each.is_expired), default=None)
        expired = expiry.last if expiry else 0
        kept = [each for each in periods if each.last > expired and not each.is_expired]
        return cls(expiry, kept, [each for each in periods if each.last <= expired and each != expiry])

    @property
    def current(self) -> list[Period]:
        """Oldest first, without the leftovers."""
        return [*filter(None, [self.expiry]), *self.kept]

    @property
    def expired(self) -> int:
        return self.expiry.last if self.expiry else 0

    @property
    def newest(self) -> Period | None:
        return self.kept[-1] if self.kept else self.expiry

    @property
    def end(self) -> int:
        return self.newest.last if self.newest else 0
