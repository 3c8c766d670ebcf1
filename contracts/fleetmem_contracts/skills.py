"""How a skill is stored in a memory, and what its publisher signs."""

import hashlib


def heading(name: object, description: object) -> str:
    """Stands before the document, so that a search finds the skill by these too."""
    return f"{name}: {description}\n\n"


def signed_bytes(
    tenant: str, room: str | None, name: str, version: int, description: str, content: str
) -> bytes:
    """Seven lines. A signature is good for one version of one skill in one place. `room` is `room:<name>`."""
    digests = (hashlib.sha256(text.encode()).hexdigest() for text in (room or "", description, content))
    return "".join(f"{line}\n" for line in ("fleetmem-skill-v1", tenant, name, version, *digests)).encode()
