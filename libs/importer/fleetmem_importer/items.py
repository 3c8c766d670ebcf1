"""A row as an item of `import_memories`."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from fleetmem_contracts.ids import normalised
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations.importing import PROVENANCE
from fleetmem_importer.rows import Fault, Row

_MAX_PROVENANCE = Limits.model_fields["max_metadata_bytes"].default


def encoded(row: Row) -> str:
    item = {name: value for name, value in row.memory.items() if value not in (None, [], {})}
    with _faults():
        if row.id or row.provenance:
            item["metadata"] = metadata = dict(item.get("metadata", {}))
            item["provenance"] = _provenance(row, metadata.pop(PROVENANCE, None))
    as_json([row.sources, row.links, row.verdicts])
    return as_json(item)


def as_json(value: object) -> str:
    with _faults():
        return _json(value).encode().decode()


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        raise Fault("It holds bytes that are not text in the file's encoding. Check --encoding.") from None
    except (ValueError, RecursionError):
        raise Fault("It holds NaN or an infinite number, or is nested too deeply.") from None


def identity(memory: Mapping[str, Any]) -> str:
    """The same for rows that would be one memory, whichever file they are in and however it was saved."""
    kind = memory.get("kind") or "note"
    parts = [kind, memory.get("about"), normalised(memory["content"])]
    if kind == "message":
        said = memory.get("occurred_at")
        parts += [memory.get("session"), memory.get("speaker"), said and said.astimezone(UTC).isoformat()]
    return digest(*parts)


def digest(*parts: str | None) -> str:
    """It is a turn's idempotency key, so changing it would import every turn again."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def _provenance(row: Row, before: object) -> dict[str, Any]:
    """Earlier imports are a flat list, oldest first. Over the limit, the oldest is dropped last."""
    latest = row.provenance | {"format": row.format} | ({"id": row.id} if row.id else {})
    earlier = [] if before is None else [before]
    if isinstance(before, dict) and isinstance(before.get("earlier"), list):
        earlier = [*before["earlier"][:100], {name: before[name] for name in before if name != "earlier"}]
    while earlier and len(_json(latest | {"earlier": earlier}).encode()) > _MAX_PROVENANCE:
        del earlier[min(1, len(earlier) - 1)]
    return latest | ({"earlier": earlier} if earlier else {})


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=datetime.isoformat
    )
