"""Which records a query asks for."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from fleetmem_audit.domain.entries import stamp
from fleetmem_contracts.audit.records import AuditRecord, canonical
from fleetmem_contracts.operations.audit import QueryAudit


@dataclass(frozen=True)
class Filter:
    equal: dict[str, str] = field(default_factory=dict)
    memory: str | None = None
    since: str = ""
    until: str | None = None

    @classmethod
    def of(cls, query: QueryAudit) -> Self:
        return cls(
            query.model_dump(include={"principal", "operation", "request_id", "kind"}, exclude_none=True),
            query.memory,
            stamp(query.since) if query.since else "",
            stamp(query.until) if query.until else None,
        )

    def may_match(self, block: bytes) -> bool:
        """Rules out most blocks without parsing them."""
        return all(needle in block for needle in self._needles)

    @cached_property
    def _needles(self) -> list[bytes]:
        fields = [canonical({name: value})[1:-1] for name, value in self.equal.items()]
        return fields + ([json.dumps(self.memory).encode()] if self.memory else [])

    def matches(self, record: AuditRecord) -> bool:
        return (
            all(getattr(record, name) == value for name, value in self.equal.items())
            and (self.memory is None or self.memory in (record.memories or ()))
            and self.since <= record.time
            and (self.until is None or record.time < self.until)
        )
