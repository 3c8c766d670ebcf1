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

    def after(self, entry: Entry, head: str) -> "Tip":
        kind = entry["kind"]
        return Tip(
            records=self.records + 1,
            head=head,
            latest_time=max(self.latest_time, entry["time"]),
            highest_seq={**self.highest_seq, kind: max(self.highest_seq.get(kind, 0), entry["seq"])},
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
        for record in self.records:
            tip = tip.after(vars(record), record.hash)
        return tip == self.tip


def seal(tip: Tip, entries: Sequence[Entry]) -> tuple[bytes, Tip]:
    """The next block, of as many entries as fit, and its tip."""
    records, size = [], 0
    for entry in entries:
        hashed = canonical({**entry, "number": tip.records + 1, "previous": tip.head})
        tip = tip.after(entry, sha256(hashed))
        records.append(b'%b,"hash":"%b"}' % (hashed[:-1], tip.head.encode()))
        if (size := size + len(records[-1])) >= BLOCK_BYTES:
            break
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
    """The same for a redelivery. The request id tells calls apart if ACCESS was made anew."""
    return entry["kind"], entry["seq"], entry.get("request_id") if entry["kind"] == "call" else None
