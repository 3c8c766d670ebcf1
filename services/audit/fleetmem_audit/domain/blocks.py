"""A block is one message of AUDIT: a run of records, so that many share one write to disk."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from fleetmem_audit.domain.entries import Entry
from fleetmem_contracts.audit.records import GENESIS, AuditRecord, RecordKind, canonical, sha256

BLOCK_BYTES = 128 * 2**10
"""A block takes no further record once it is this large."""


class Tip(BaseModel, frozen=True):
    """A chain as of the end of a block. All but `head` only grow, so blocks can be bisected by them."""

    records: int = 0
    head: str = GENESIS
    latest_time: str = ""
    highest_seq: dict[RecordKind, int] = {}

    def after(self, entries: Sequence[Entry], head: str) -> "Tip":
        """`head` is the hash of the last of them."""
        highest = dict(self.highest_seq)
        for entry in entries:
            highest[entry["kind"]] = max(highest.get(entry["kind"], 0), entry["seq"])
        return Tip(
            records=self.records + len(entries),
            head=head,
            latest_time=max(self.latest_time, *(entry["time"] for entry in entries)),
            highest_seq=highest,
        )

    def has_reached(self, entry: Entry) -> bool:
        """If not, the entry is certainly not in the chain."""
        return bool(entry["seq"] <= self.highest_seq.get(entry["kind"], 0))


class Block(BaseModel):
    version: Literal[1]
    tip: Tip
    records: list[AuditRecord] = Field(min_length=1)

    def follows(self, tip: Tip) -> bool:
        """Whether its own tip is what its records make of `tip`."""
        return tip.after([vars(record) for record in self.records], self.records[-1].hash) == self.tip


def seal(tip: Tip, entries: Sequence[Entry]) -> tuple[bytes, Tip]:
    """The next block, of as many entries as fit, and its tip."""
    records, size, head = [], 0, tip.head
    for number, entry in enumerate(entries, tip.records + 1):
        hashed = canonical({**entry, "number": number, "previous": head})
        head = sha256(hashed)
        records.append(b'%b,"hash":"%b"}' % (hashed[:-1], head.encode()))
        if (size := size + len(records[-1])) >= BLOCK_BYTES:
            break
    tip = tip.after(entries[: len(records)], head)
    return b'{"version":1,"tip":%b,"records":[%b]}' % (
        tip.model_dump_json().encode(),
        b",".join(records),
    ), tip


def read(data: bytes) -> Block | None:
    try:
        return Block.model_validate_json(data)
    except ValidationError:
        return None


def identity(entry: Entry) -> tuple[object, ...]:
    """The same for a redelivery. The request id tells apart the calls of one message, and of an ACCESS made anew."""
    return entry["kind"], entry["seq"], entry.get("request_id") if entry["kind"] == "call" else None
