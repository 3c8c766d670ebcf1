"""Idempotency keys. A key is claimed before the write that it covers, so a late retry revives nothing."""

import json
from dataclasses import dataclass

from fleetmem_contracts import subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.claims import Claim
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.operations.base import Arguments
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.journal import Journal


@dataclass(frozen=True, slots=True)
class Claimant:
    """A request's idempotency key. Without a key, it finds no claim and makes none."""

    journal: Journal
    subject: str | None = None
    digest: str = ""

    @classmethod
    def of(cls, journal: Journal, hasher: Hasher, caller: Caller, arguments: Arguments) -> "Claimant":
        if (key := getattr(arguments, "idempotency_key", None)) is None:
            return cls(journal)
        name = hasher("claim", caller.tenant, caller.principal, key)
        # Defaults are left out, so that a retry still matches after a release has added an argument.
        given = json.dumps(arguments.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        digest = hasher("request", name, given)
        return cls(journal, subjects.aggregate(Claim.aggregate, caller.tenant, name), digest)

    async def earlier(self) -> Claim | None:
        stored = await self.journal.log.last(Claim, self.subject) if self.subject else None
        if stored and stored.state.digest != self.digest:
            raise FleetmemError(
                "conflict", "That idempotency_key was used for another request. Use a new key for a new one."
            )
        return stored.state if stored else None

    async def claim(self, at: int, writes: bool) -> None:
        """Raises `WrongSequence` if a twin of the request claimed it first."""
        if self.subject:
            claim = Claim(digest=self.digest, at=at, writes=writes)
            await self.journal.append(self.subject, Change("made", claim), 0)
