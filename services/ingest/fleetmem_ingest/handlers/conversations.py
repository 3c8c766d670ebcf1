"""`remember_conversation`: stores the turns, and hands those that are new to a job."""

from functools import partial
from typing import Any

from fleetmem_contracts.bindings import bound_to
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.extractions import Conversation, Extraction
from fleetmem_contracts.operations.conversations import (
    REMEMBER_CONVERSATION,
    RememberConversation,
    RememberedConversation,
)
from fleetmem_contracts.operations.writing import Remember, Remembered
from fleetmem_ingest.batches import each_memory
from fleetmem_ingest.domain import conversations, extractions
from fleetmem_ingest.domain.idempotency import RequestKey
from fleetmem_ingest.domain.plans import Plan
from fleetmem_ingest.idempotency import earlier_claim
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(REMEMBER_CONVERSATION, partial(remember_conversation, runtime), quarantines=True)]


async def remember_conversation(
    runtime: Runtime, request: Request[RememberConversation]
) -> RememberedConversation:
    writer, given, caller, hasher = (
        Writer(runtime, request),
        request.arguments,
        request.caller,
        runtime.hasher,
    )
    space = await writer.reach.space(given.space, writing=True)

    async def claiming() -> Plan[None]:
        return Plan(None, writer.key.claiming(await earlier_claim(request.log, writer.key), 0, writes=True))

    await writer.executor.run(claiming)
    binding = bound_to(hasher, caller)
    conversation = conversations.identity(hasher, caller, space.id, given.session)
    items = list(conversations.turns(hasher, conversation, given))
    results = await each_memory(runtime, request, Remember, items, Writer.remember, _turn_writer)
    kept = [result for result in results if isinstance(result, Remembered)]
    if not kept and (problem := extractions.quota_refusal(results)):
        raise FleetmemError.from_problem(problem)

    subject = Conversation.subject(caller.tenant, conversation)
    stored = await request.log.last(Conversation, subject)
    before = stored.state if stored else Conversation(until=0, last=[])
    new = []
    for result in kept:
        turn = (await writer.memories.load(result.id)).memory
        # A duplicate is new too, if the call that stored it died before it had made its job.
        if turn and not turn.is_forgotten and (result.status == "stored" or turn.body_seq > before.until):
            new.append(turn)
    identity = "j_" + hasher("extraction", conversation, *(result.id for result in kept), length=24)
    job = await writer.executor.ensure(
        Extraction.subject(caller.tenant, caller.principal, identity),
        extractions.request(
            identity,
            caller.principal,
            binding,
            space.id,
            [turn.id for turn in new],
            before.last,
            request.log.now(),
        ),
    )
    if new:
        await writer.executor.change(Conversation, subject, partial(conversations.advance, handed=new))
    return RememberedConversation(turns=results, job=extractions.view(job))


def _turn_writer(runtime: Runtime, request: Request[Remember]) -> Writer:
    return Writer(runtime, request, RequestKey.of_turn(runtime.hasher, request.caller, request.arguments))
