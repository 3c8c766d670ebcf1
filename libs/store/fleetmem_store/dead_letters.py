"""DEAD: what a service could not handle, kept until an admin replays or drops it. A letter's id is its sequence."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from fleetmem_contracts import subjects
from fleetmem_contracts.dead_letters import DeadLetter, Mentions
from fleetmem_store.port import Full, Records
from fleetmem_telemetry.metrics import Counter

logger = logging.getLogger(__name__)

REPLAY = "replay"
"""The request by which a letter goes back to its service."""
_LETTERS = Counter(
    "dead_letters", "Dead letters: `kept`, or `dropped` for want of room.", "service", "outcome"
)


class DeadLetters:
    def __init__(self, records: Records) -> None:
        self._records = records

    async def keep(self, letter: DeadLetter, identity: str) -> int | None:
        """Returns its id, or None if its principal has too many. One `identity` is kept once in two minutes."""
        subject = subjects.of_stream(subjects.DEAD, letter.tenant, letter.service, letter.principal)
        try:
            seq = await self._records.publish(subject, letter.model_dump_json().encode(), identity)
        except Full:
            _LETTERS.add(service=letter.service, outcome="dropped")
            logger.warning("A dead letter found no room", extra={"subject": subject})
            return None
        _LETTERS.add(service=letter.service, outcome="kept")
        return seq

    async def get(self, tenant: str, letter_id: int) -> DeadLetter | None:
        record = await self._records.at(letter_id)
        letter = DeadLetter.model_validate_json(record.data) if record else None
        return letter if letter and letter.tenant == tenant else None

    async def of(self, tenant: str, after: int = 0) -> AsyncGenerator[tuple[int, DeadLetter]]:
        """Oldest first, with their ids. To leave early, use `contextlib.aclosing`."""
        async with aclosing(
            self._records.scan(subjects.of_stream(subjects.DEAD, tenant, ">"), after)
        ) as all_:
            async for record in all_:
                yield record.seq, DeadLetter.model_validate_json(record.data)

    async def drop(self, letter_id: int) -> None:
        await self._records.erase(letter_id)

    async def erase(self, tenant: str, mentions: Mentions | None = None) -> int:
        """Overwrites the tenant's letters that match, or else all of them, and returns how many."""
        found = [seq async for seq, letter in self.of(tenant) if mentions is None or mentions.match(letter)]
        for seq in found:
            await self.drop(seq)
        return len(found)
