"""Idempotency keys. A key is claimed before the write that it covers, so a late retry revives nothing."""

import json
from dataclasses import dataclass

from fleetmem_contracts import subjects
from fleetmem_contracts.bindings import bound_to
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.claims import Claim
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.operations.base import Arguments
from fleetmem_ingest.domain.plans import MakeClaim, Step


@dataclass(frozen=True, slots=True)
class RequestKey:
    """Of a request that has no idempotency key, it has no subject, and claims nothing."""

    subject: str | None = None
    digest: str = ""

    @classmethod
    def of(
        cls, hasher: Hasher, caller: Caller, arguments: Arguments, field: str = "idempotency_key"
    ) -> "RequestKey":
        if (key := getattr(arguments, field, None)) is None:
            return cls()
        # Keys of one principal that are bound to different subjects do not meet.
        name = hasher(
            "claim", caller.tenant, caller.principal, key, *filter(None, [bound_to(hasher, caller)])
        )
        # Defaults are left out, so that a retry still matches after a release has added an argument.
        given = json.dumps(arguments.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return cls(subjects.aggregate(Claim.aggregate, caller.tenant, name), hasher("request", name, given))

    @classmethod
    def of_turn(cls, hasher: Hasher, caller: Caller, arguments: Arguments) -> "RequestKey":
        """With no digest, since a turn that comes again with other tags, or by an import, is the same turn."""
        return cls(cls.of(hasher, caller, arguments).subject)

    def claiming(self, earlier: Claim | None, at: int, *, writes: bool) -> list[Step]:
        """The plan is stale if a twin of the request claims it first."""
        if earlier or self.subject is None:
            return []
        return [MakeClaim(self.subject, Claim(digest=self.digest, at=at, writes=writes))]
