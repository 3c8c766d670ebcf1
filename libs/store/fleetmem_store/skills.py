"""The versions of one skill, in the log."""

from collections.abc import Sequence

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.skills import SkillVersion
from fleetmem_store.log import Log


def unknown_skill() -> FleetmemError:
    return FleetmemError("not_found", "No skill there has that name and version. See list_skills.")


class Versions:
    def __init__(self, log: Log, space: str, name: str) -> None:
        self._log = log
        self._skill = subjects.aggregate(
            SkillVersion.aggregate, log.tenant, space, log.hasher("skill", space, name)
        )

    def subject(self, number: int) -> str:
        return f"{self._skill}.{number}"

    async def latest(self) -> int:
        """They run from 1 without a gap. 0: there is no such skill."""
        return len(await self._log.listing(f"{self._skill}.*"))

    async def each(self, numbers: Sequence[int]) -> list[SkillVersion]:
        """Those that exist."""
        found = await self._log.each(SkillVersion, [self.subject(number) for number in numbers])
        return [stored.state for stored in found]
