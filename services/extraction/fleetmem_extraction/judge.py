"""Has the chat model judge the overlap queue, a batch for each tenant in turn, within a budget."""

import logging
import secrets
from collections.abc import Sequence

from cachetools import TTLCache

from fleetmem_bus import rpc
from fleetmem_bus.intake import Intake
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.chat_model import MODEL
from fleetmem_contracts.events.overlaps import Overlap
from fleetmem_contracts.extraction import LIST_UNJUDGED, VERDICTS_EVENT
from fleetmem_contracts.messages import Answer, Call
from fleetmem_contracts.operations.overlaps import LIST_OVERLAPS, Overlaps, OverlapView
from fleetmem_extraction.domain import prompts, replies
from fleetmem_extraction.domain.findings import ModelFailed
from fleetmem_extraction.endpoint import ChatEndpoint
from fleetmem_extraction.settings import ExtractionSettings
from fleetmem_runtime.reads import record_read
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.turns import Turns
from fleetmem_store.port import Pace
from fleetmem_store.progress import Progress
from fleetmem_store.rules import rulebook
from fleetmem_telemetry.metrics import Counter

logger = logging.getLogger(__name__)

_BATCH = 20
_GATHER_SECONDS = 2
"""Lets a batch fill, and a writer correct what it has just been shown."""
_SECONDS = 30
_HOUR = 3_600
_MAX_ASKED = 1_000
_JUDGED = Counter(
    "overlaps_judged", "Pairs given to the chat model: its verdict, or a problem's code.", "outcome"
)


class Judge:
    def __init__(self, runtime: Runtime, endpoint: ChatEndpoint, settings: ExtractionSettings) -> None:
        self._runtime = runtime
        self._endpoint = endpoint
        self._pairs_an_hour = settings.overlaps_an_hour
        self._turns = Turns("judge", self._turn, Progress(runtime.store.state).tenants)
        self._asked: dict[str, TTLCache[str, None]] = {}
        """By tenant, the pairs of the last hour. They are the budget, and none is asked about twice meanwhile."""

    async def run(self) -> None:
        await self._turns.run_on_events(self._runtime, Overlap.aggregate, Pace(_GATHER_SECONDS))

    async def _turn(self, tenant: str) -> float | None:
        asked = self._asked.setdefault(tenant, TTLCache(self._pairs_an_hour, _HOUR))
        if not (spare := self._pairs_an_hour - len(asked)):
            return 60
        if (await rulebook(self._runtime.store.log_for(tenant))).hold_on(MODEL):
            return None
        caller, request_id = Caller(tenant=tenant, principal=MODEL, role="reviewer"), secrets.token_hex(16)
        queue = await self._unjudged(caller, request_id, min(_BATCH, spare), list(asked)[-_MAX_ASKED:])
        if pairs := [each for each in queue.overlaps if each.id not in asked]:
            read = [side.id for each in pairs for side in (each.older, each.newer)]
            await record_read(self._runtime, caller, LIST_OVERLAPS.name, request_id, read)
            asked.update(dict.fromkeys(each.id for each in pairs))
            if not await self._judge(tenant, request_id, pairs):
                return 60
        return 0 if pairs and queue.next_cursor else _GATHER_SECONDS if queue.degraded else None

    async def _unjudged(self, caller: Caller, request_id: str, limit: int, without: list[str]) -> Overlaps:
        call = Call(caller=caller, request_id=request_id, arguments={"limit": limit, "without": without})
        answer = await rpc.ask(
            self._runtime.client, LIST_UNJUDGED.service, LIST_UNJUDGED.name, call, Answer, _SECONDS
        )
        return Overlaps.model_validate(answer.result)

    async def _judge(self, tenant: str, request_id: str, pairs: Sequence[OverlapView]) -> bool:
        """Returns whether the model answered. A pair that it leaves out is asked about again an hour later."""
        try:
            said = replies.read_verdicts(await self._endpoint.ask(prompts.for_overlaps(pairs)))
        except ModelFailed as failure:
            logger.warning("Overlaps could not be judged", extra={"cause": failure.trouble})
            _JUDGED.add(len(pairs), outcome=failure.trouble)
            return False
        verdicts = [
            {"id": pair.id, "verdict": said[number]} for number, pair in enumerate(pairs) if number in said
        ]
        for each in verdicts:
            _JUDGED.add(outcome=each["verdict"])
        if verdicts:
            await Intake(self._runtime.client).submit_extracted(
                tenant, MODEL, VERDICTS_EVENT, request_id, {"verdicts": verdicts}
            )
        return True
