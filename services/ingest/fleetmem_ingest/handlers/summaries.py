"""Stores the summary that the chat model wrote of a subject."""

from dataclasses import replace
from functools import partial
from typing import Any

from fleetmem_contracts.chat_model import MODEL, is_profile_summary
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import memory_id
from fleetmem_contracts.operations.writing import Remember, Remembered, RememberedMany
from fleetmem_contracts.summaries import REPORT_SUMMARY, Summary
from fleetmem_ingest.batches import each_memory
from fleetmem_ingest.domain import memories
from fleetmem_ingest.domain.plans import amend_memory
from fleetmem_ingest.executor import Executor
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.domain.judging import reader_of
from fleetmem_store.memories import Memories
from fleetmem_store.reach import Reach, unknown_memory


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(REPORT_SUMMARY, partial(report, runtime))]


class _SummaryWriter(Writer):
    def identity(self, given: Remember, space: Space) -> str:
        """The same words may come again, and then rest on other sources."""
        return memory_id(self.log.hasher, space.id, given.kind, given.about, given.content, self._request.id)


async def _sum_up(request: Request[Summary], writer: Writer, given: Remember) -> Remembered:
    """The model is in no space. A summary goes where its sources are, and may cite nothing from elsewhere."""
    if (source := (await writer.memories.load(given.sources[0])).memory) is None:
        raise unknown_memory()
    writer.reach = Reach(request.log, reader_of(request.log.tenant, source.space, MODEL), request.limits)
    return await writer.remember(given, into=source.space)


async def report(runtime: Runtime, request: Request[Summary]) -> RememberedMany:
    """The new one comes first, so that a profile always has a summary."""
    request = replace(request, caller=request.caller.model_copy(update={"principal": MODEL}))
    given, log = request.arguments, request.log
    results = await each_memory(
        runtime, request, Remember, given.items, partial(_sum_up, request), _SummaryWriter
    )
    for identity in given.replaces:
        if (old := (await Memories(log).load(identity)).memory) and is_profile_summary(old):
            await Executor.of(request).perform(amend_memory(identity, partial(memories.close, now=log.now())))
    return RememberedMany(results=results)
