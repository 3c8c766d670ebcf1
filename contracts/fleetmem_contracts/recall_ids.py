"""A `recall_id`: the request's id, then a signed note of who was served which memories, and when."""

import base64
import hmac
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.hashing import Hasher

MAX_CHARACTERS = 1_000
_TIME, _MARK, _SIGNATURE = 6, 5, 12
"""Bytes. A mark stands for one hit, and is keyed, so that no id can be made to match it."""


@dataclass(frozen=True, slots=True)
class Recollection:
    request_id: str
    time: datetime
    marks: frozenset[bytes]

    def served(self, hasher: Hasher, memory: str) -> bool:
        return _mark(hasher, self.request_id, memory) in self.marks


def issue(hasher: Hasher, caller: Caller, request_id: str, time: datetime, memories: Iterable[str]) -> str:
    note = int(time.timestamp() * 1_000).to_bytes(_TIME)
    note += b"".join(_mark(hasher, request_id, memory) for memory in memories)
    signed = base64.urlsafe_b64encode(note + _signature(hasher, caller, request_id, note))
    return f"{request_id}.{signed.decode().rstrip('=')}"


def read(hasher: Hasher, caller: Caller, recall_id: str) -> Recollection:
    request_id, _, encoded = recall_id.rpartition(".")
    try:
        signed = base64.urlsafe_b64decode(encoded + "==")
    except ValueError:
        signed = b""
    note, signature = signed[:-_SIGNATURE], signed[-_SIGNATURE:]
    if not hmac.compare_digest(signature, _signature(hasher, caller, request_id, note)):
        raise FleetmemError("invalid", "recall_id: must be from a recall of your own, unchanged.")
    time = datetime.fromtimestamp(int.from_bytes(note[:_TIME]) / 1_000, UTC)
    return Recollection(
        request_id, time, frozenset(note[at : at + _MARK] for at in range(_TIME, len(note), _MARK))
    )


def _mark(hasher: Hasher, request_id: str, memory: str) -> bytes:
    return bytes.fromhex(hasher("hit", request_id, memory, length=2 * _MARK))


def _signature(hasher: Hasher, caller: Caller, request_id: str, note: bytes) -> bytes:
    parts = (caller.tenant, caller.principal, request_id, note.hex())
    return bytes.fromhex(hasher("recall", *parts, length=2 * _SIGNATURE))
