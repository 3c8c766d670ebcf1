"""The redacted memory that takes a stored one's place."""

from fleetmem_contracts.events.memories import Body, Memory
from fleetmem_contracts.messages import ScreenedValue


def redacted(old: Memory, screened: ScreenedValue) -> Memory:
    """It stands as the old one did: as trusted, as valid, and forgotten or superseded if that was."""
    changed = dict(screened.changed)
    reason = changed.pop("reason", old.reason)
    body = Body.model_validate(dict(old.text) | changed)
    return old.replace(body=body, reason=reason, supersedes=old.id, links=[], earlier=0, body_seq=0)
