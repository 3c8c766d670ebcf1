"""Idempotency keys."""

from fleetmem_contracts.events.envelope import State


class Claim(State):
    """Made before the write that it covers. Subject: `claim.<tenant>.<hash of principal and key>`."""

    aggregate = "claim"
    verbs = ("made",)

    digest: str
    """A keyed hash of the request."""
    at: int
    """The target's last sequence when the claim was made."""
    writes: bool
    """False when the request was found to change nothing."""
