"""Whether this replica's extractor works, as of the latest window."""

import logging

from fleetmem_contracts.events.extractions import Trouble
from fleetmem_contracts.extraction import ModelHealth
from fleetmem_telemetry.metrics import Counter, Gauge

logger = logging.getLogger(__name__)

_WINDOWS = Counter(
    "extraction_windows", "Windows given to the extractor: `ok`, or a problem's code.", "outcome"
)
_FAILING = Gauge("extraction_failing", "1 while the latest window failed.")


class Health:
    def __init__(self) -> None:
        self._trouble: Trouble | None = None

    def note(self, trouble: Trouble | None) -> None:
        if trouble:
            logger.warning("A window could not be read", extra={"cause": trouble})
        self._trouble = trouble
        _WINDOWS.add(outcome=trouble or "ok")
        _FAILING.set(trouble is not None)

    async def answer(self, _: bytes) -> ModelHealth:
        return ModelHealth(trouble=self._trouble)
