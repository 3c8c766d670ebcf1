"""Has the chat model keep a summary of each subject in each space, with tenants taking turns, within a budget."""

import logging
import secrets
from contextlib import aclosing, suppress

from cachetools import TTLCache

from fleetmem_bus import rpc
from fleetmem_bus.intake import Intake
from fleetmem_contracts import labels, subjects
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.chat_model import MODEL, is_profile_summary
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.erasures import Derivation
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.messages import Answer, Call
from fleetmem_contracts.operations.profiles import PROFILE
from fleetmem_contracts.summaries import READ_MATERIAL, SUMMARY_EVENT, Material
from fleetmem_extraction.domain import prompts, replies
from fleetmem_extraction.domain.findings import OUTAGES, ModelFailed
from fleetmem_extraction.domain.grounding import is_borne_out
from fleetmem_extraction.endpoint import ChatEndpoint
from fleetmem_extraction.settings import ExtractionSettings
from fleetmem_runtime.reads import record_read
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.turns import Turns
from fleetmem_store.branches import branch_at
from fleetmem_store.codec import Undecodable, decodable, is_outage
from fleetmem_store.domain.judging import reader_of
from fleetmem_store.log import Log
from fleetmem_store.memories import Memories
from fleetmem_store.port import Pace
from fleetmem_store.progress import Progress
from fleetmem_store.rules import rulebook
from fleetmem_telemetry.metrics import Counter

logger = logging.getLogger(__name__)

_NAME = "summaries"
_GATHER_SECONDS = 2
"""Lets the writes of one exchange end, so that they cost one summary."""
_WAIT_SECONDS = 60
_HOUR = 3_600
_EVENTS_A_TURN, _SUBJECTS_A_TURN = 500, 4
_WITHOUT_BEARING = ("linked", "unlinked", "discarded")
_SUMMARIES = Counter(
    "summaries", "Subjects that the chat model was asked to sum up: ok, or what failed.", "outcome"
)

_Key = tuple[str, str]
"""A space's id and a subject's identity."""


class _Postponed(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Summariser:
    """Each tenant has its own place in the log, so what waits for the budget or the model outlasts a restart."""

    def __init__(self, runtime: Runtime, endpoint: ChatEndpoint, settings: ExtractionSettings) -> None:
        self._runtime = runtime
        self._endpoint = endpoint
        self._an_hour = settings.summaries_an_hour
        self._progress = Progress(runtime.store.state, _NAME)
        self._turns = Turns(_NAME, self._turn, Progress(runtime.store.state).tenants)
        self._spent: dict[str, TTLCache[str, tuple[_Key, set[str]]]] = {}
        """By tenant, the calls of the last hour, each with its subject and its sources."""

    async def run(self) -> None:
        await self._turns.run_on_events(self._runtime, Memory.aggregate, Pace(_GATHER_SECONDS))

    async def _turn(self, tenant: str) -> float | None:
        log = self._runtime.store.log_for(tenant)
        if (await rulebook(log)).hold_on(MODEL):
            return None
        done, expected = await self._progress.load(tenant)
        changed, reached, has_more = await _changed(log, done)
        try:
            for key, (space, about) in changed.items():
                await self._refresh(tenant, key, space, about)
        except _Postponed as postponed:
            return postponed.seconds
        if reached > done:
            await self._progress.save(tenant, reached, expected)
        return 0 if has_more else None

    async def _refresh(self, tenant: str, key: _Key, space: Space, about: str) -> None:
        request_id, spent = (
            secrets.token_hex(16),
            self._spent.setdefault(tenant, TTLCache(self._an_hour, _HOUR)),
        )
        if (
            material := await self._material(reader_of(tenant, space, MODEL), request_id, space, about)
        ) is None:
            return
        sources = [note.id for note in material.notes]
        # The latest that was asked for may still be on its way, or may have failed for good.
        asked = [cited for subject, cited in spent.values() if subject == key][-1:]
        if not sources or set(sources) in (asked or [set(each.sources) for each in material.summaries]):
            return
        if len(spent) == self._an_hour:
            raise _Postponed(_WAIT_SECONDS)
        reader = Caller(tenant=tenant, principal=MODEL, role="reader")
        await record_read(self._runtime, reader, PROFILE.name, request_id, sources)
        spent[request_id] = key, set()
        text = await self._ask(about, material)
        spent[request_id] = key, set(sources)
        if text is not None:
            summary = {"content": text, "kind": "summary", "about": about, "sources": sources}
            report = {"items": [summary], "replaces": [each.id for each in material.summaries]}
            await Intake(self._runtime.client).submit_extracted(
                tenant, MODEL, SUMMARY_EVENT, request_id, report
            )

    async def _material(self, caller: Caller, request_id: str, space: Space, about: str) -> Material | None:
        """None where it is refused for good, which must not hold up the tenant's other subjects."""
        call = Call(caller=caller, request_id=request_id, arguments={"about": about, "space": space.name})
        service, name, seconds = READ_MATERIAL.service, READ_MATERIAL.name, READ_MATERIAL.seconds
        try:
            answer = await rpc.ask(self._runtime.client, service, name, call, Answer, seconds)
        except FleetmemError as error:
            if is_outage(error):
                raise
            return None
        material = Material.model_validate(answer.result)
        if material.degraded or (material.governance and material.governance.status == "failed_closed"):
            raise _Postponed(_GATHER_SECONDS)
        return material

    async def _ask(self, about: str, material: Material) -> str | None:
        """None where the model's answer is of no use. It is asked again once the subject has changed."""
        try:
            text = replies.read_summary(await self._endpoint.ask(prompts.for_summary(about, material.notes)))
        except ModelFailed as failure:
            logger.warning("A subject could not be summed up", extra={"cause": failure.trouble})
            _SUMMARIES.add(outcome=failure.trouble)
            if failure.trouble in OUTAGES:
                raise _Postponed(_WAIT_SECONDS) from None
            return None
        is_kept = is_borne_out(text, [about, *(note.content or "" for note in material.notes)])
        _SUMMARIES.add(outcome="ok" if is_kept else "ungrounded")
        return text if is_kept else None


async def _changed(log: Log, after: int) -> tuple[dict[_Key, tuple[Space, str]], int, bool]:
    """The next subjects whose memories have changed; how far that is in the log; and whether more follow."""
    changed: dict[_Key, tuple[Space, str]] = {}
    reached = events = 0
    async with aclosing(log.scan(subjects.aggregate(Memory.aggregate, log.tenant, ">"), after)) as records:
        async for record in records:
            if len(changed) == _SUBJECTS_A_TURN or events == _EVENTS_A_TURN:
                return changed, reached, True
            reached, events = record.seq, events + 1
            if (stored := decodable(Memory, record)) is None or stored.event.verb in _WITHOUT_BEARING:
                continue
            with suppress(Undecodable):
                memory = await _concerned(log, stored.state)
                if memory and (about := memory.text.about) and not await branch_at(log, memory.space):
                    identity = labels.identity(log.hasher, log.tenant, about)
                    changed[memory.space.id, identity] = memory.space, about
    return changed, reached, False


async def _concerned(log: Log, state: Memory) -> Memory | None:
    """With its text, a memory of the profile that this event bears on.

    An erased memory has no subject. But it takes its summary along, whose other sources still have one.
    """
    if state.status == "erased":
        edges = (
            await log.subjects(Derivation.subject(log.tenant, "*", state.id)) if state.author == MODEL else []
        )
        candidates = [edge.split(".")[-2] for edge in edges]
    elif state.kind == "message" or state.space.annex or is_profile_summary(state):
        return None
    elif state.body:
        return state
    else:
        candidates = [state.id]
    for identity in candidates:
        if (memory := (await Memories(log).load(identity)).memory) and memory.body:
            return memory
    return None
