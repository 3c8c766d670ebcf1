"""Importing. What a space already knows of a text wins over what a file says of it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from fleetmem_contracts import labels
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.memories import Link, Memory
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.ids import memory_id
from fleetmem_contracts.operations.base import Arguments
from fleetmem_contracts.operations.importing import (
    IMPORT_MEMORIES,
    PROVENANCE,
    Imported,
    ImportedLink,
    ImportedMemories,
    ImportedMemory,
    ImportedVerdict,
    ImportMemories,
    PairVerdict,
    Superseded,
    Supersession,
)
from fleetmem_contracts.operations.links import LinkMemories
from fleetmem_ingest.batches import each_memory, or_refused
from fleetmem_ingest.corrector import Corrector
from fleetmem_ingest.domain import conversations, drafts, links, memories
from fleetmem_ingest.domain.idempotency import RequestKey
from fleetmem_ingest.domain.plans import amend_memory
from fleetmem_ingest.writer import Writer
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_runtime.screening import screen
from fleetmem_store.domain.judging import may_overlap


class _Key(Arguments):
    """All that is claimed, so that a row which was edited, or is sent to another space, is no conflict."""

    idempotency_key: str | None = None


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    return [Handler(IMPORT_MEMORIES, partial(import_memories, runtime))]


async def import_memories(runtime: Runtime, request: Request[ImportMemories]) -> ImportedMemories:
    request = replace(request, caller=request.caller.model_copy(update={"origin": "imported"}))
    given, writer = request.arguments, Writer(runtime, request)
    corrector = Corrector(runtime, request)
    space = await writer.reach.space(given.space, writing=True)
    unparsed: list[object] = list(given.items)
    items = [
        _keyed(request, item | {"space": item.get("space") or space.name}) if isinstance(item, dict) else item
        for item in unparsed
    ]
    return ImportedMemories(
        space=space.name,
        results=await each_memory(runtime, request, ImportedMemory, items, partial(_store, runtime), _writer),
        supersessions=[await or_refused(_supersede(writer, each)) for each in given.supersessions],
        links=[await or_refused(_link(writer, each)) for each in given.links],
        verdicts=[await or_refused(_judge(corrector, each)) for each in given.verdicts],
    )


def _keyed(request: Request[ImportMemories], item: dict[str, Any]) -> dict[str, Any]:
    """A conversation's turn is known by its text before screening, so its key is made here."""
    if not item.get("as_conversation"):
        return item
    # A faulty item is refused later, by itself.
    with suppress(FleetmemError):
        given, hasher = ImportedMemory.parse(item, request.limits), request.log.hasher
        if given.kind == "message" and given.session and given.speaker and given.occurred_at:
            space = request.reach.named(given.space)
            conversation = conversations.identity(hasher, request.caller, space.id, given.session)
            key = conversations.first_key(
                hasher, conversation, given.speaker, given.occurred_at, given.content
            )
            return item | {"idempotency_key": key}
    return item | {"as_conversation": False}


def _writer(runtime: Runtime, request: Request[ImportedMemory]) -> Writer:
    given = request.arguments
    if given.as_conversation:
        return Writer(runtime, request, RequestKey.of_turn(runtime.hasher, request.caller, given))
    # Any other memory is known by its text, and needs no claim.
    keyed = given.idempotency_key and (given.kind == "message" or given.returning)
    space = request.reach.named(given.space)
    key = _Key(idempotency_key=f"import {space.id} {given.idempotency_key}" if keyed else None)
    return Writer(runtime, request, RequestKey.of(runtime.hasher, request.caller, key))


async def _store(runtime: Runtime, writer: Writer, given: ImportedMemory) -> Imported:
    """What has become of a former wording stands, as it would had the wording not changed."""
    space = await writer.reach.space(given.space, writing=True)
    former = await _former(runtime, writer, space, given)
    if former and not await _present(writer, space, given):
        for old in former:
            if old.is_forgotten:
                return _not_stored(old.id, "forgotten")
            if not await _gives_way(writer, old):
                return _not_stored(old.id, "duplicate")
    result = await _store_row(writer, space, given)
    for old in former:
        if result.id and _is_own_import(writer, old) and not old.superseded_by and old.trust != "quarantined":
            pair = Supersession(id=old.id, successor=result.id, at=writer.log.now())
            result.replaced += (await _supersede(writer, pair)).status == "superseded"
    return result


async def _former(runtime: Runtime, writer: Writer, space: Space, given: ImportedMemory) -> list[Memory]:
    found, wordings = [], given.formerly
    if writer.redactions:
        cleaned = await screen(runtime.client, writer.caller, wordings, "memory")
        wordings = [each.arguments for each in cleaned if not isinstance(each, FleetmemError)]
    for each in wordings:
        old = await _found(
            writer, memory_id(writer.log.hasher, space.id, each.kind, each.about, each.content)
        )
        if old and (old.body is None or (old.origin == "imported" and each.tag in (None, *old.body.tags))):
            found.append(old)
    return found


async def _gives_way(writer: Writer, old: Memory) -> bool:
    """Not if it was revised or waits for review. Another file with the same line may have replaced it already."""
    if old.superseded_by:
        successor = await _found(writer, old.superseded_by)
        return successor is not None and successor.origin == "imported"
    return _is_own_import(writer, old) and old.trust != "quarantined"


def _is_own_import(writer: Writer, memory: Memory) -> bool:
    may_change = memory.author == writer.caller.principal or writer.caller.has("reviewer")
    return memory.origin == "imported" and may_change


async def _store_row(writer: Writer, space: Space, given: ImportedMemory) -> Imported:
    if present := await _present(writer, space, given):
        if given.outdated and _is_own_import(writer, present):
            await writer.executor.perform(
                amend_memory(present.id, partial(memories.close, now=writer.log.now()))
            )
        if given.occurred_at and present.kind != "message" and not present.is_forgotten:
            draft = drafts.draft(present.id, space, writer.caller, given, writer.log.now())
            await writer.executor.perform(amend_memory(present.id, partial(memories.recur, draft=draft)))
        return _not_stored(present.id, "forgotten" if present.is_forgotten else "duplicate")
    sources = [source for identity in given.sources if (source := await _found(writer, identity))]
    if any(source.is_forgotten for source in sources):
        return _not_stored(None, "forgotten")
    metadata = given.metadata | ({PROVENANCE: given.provenance} if given.provenance else {})
    result = await writer.remember(
        given.model_copy(update={"metadata": metadata, "sources": [source.id for source in sources]})
    )
    if result.status == "duplicate":
        return _not_stored(result.id, "duplicate")
    return Imported(id=result.id, status="stored", trust=result.trust, redactions=result.redactions)


def _not_stored(identity: str | None, status: Literal["duplicate", "forgotten"]) -> Imported:
    return Imported(id=identity, status=status, trust=None, redactions={})


async def _present(writer: Writer, space: Space, given: ImportedMemory) -> Memory | None:
    """What the space holds of it, if that stands in its way."""
    former = await _found(writer, given.former_id) if given.former_id else None
    if former and former.space.id == space.id:
        return former
    present = await _found(writer, writer.identity(given, space))
    return present if present and (present.is_forgotten or not given.returning) else None


async def _found(writer: Writer, identity: str) -> Memory | None:
    memory = (await writer.memories.load(identity)).memory
    return memory if memory and await writer.reach.includes(memory.space) else None


async def _supersede(writer: Writer, given: Supersession) -> Superseded:
    old, new = await writer.find(given.id), await writer.find(given.successor)
    if old.space.id != new.space.id:
        raise FleetmemError("invalid", "successor: must be in the same space.")
    if old.id == new.id or old.is_forgotten or new.is_forgotten:
        return Superseded(id=old.id, status="unchanged")
    await writer.reach.space(old.space.name, writing=True)
    is_due = not old.superseded_by and not await _came_back_from(writer, old, new)
    if is_due and old.trust == "quarantined":
        return Superseded(id=old.id, status="quarantined")
    if is_due:
        old = await writer.change(
            old.id, lambda it: memories.supersede(it, writer.caller, new.id, given.at, None)
        )
    if old.superseded_by == new.id and new.author == writer.caller.principal:
        await writer.executor.perform(memories.naming(old.id, new.id))
    return Superseded(id=old.id, status="superseded" if is_due else "unchanged")


async def _came_back_from(writer: Writer, old: Memory, new: Memory) -> bool:
    """Whether `new` superseded it before, and its text has returned since."""
    memory = old
    while memory.earlier and (loaded := await writer.memories.earlier(memory)) and loaded.memory:
        memory = loaded.memory
        if memory.superseded_by == new.id:
            return True
    return False


async def _link(writer: Writer, given: LinkMemories) -> ImportedLink:
    source, target = await writer.find(given.id), await writer.find(given.target)
    link = Link(source=source.id, relation=given.relation, target=target.id, author=writer.caller.principal)
    unchanged = ImportedLink(id=source.id, status="unchanged")
    if source.id == target.id or source.is_forgotten or target.is_forgotten:
        return unchanged
    await writer.reach.space(source.space.name, writing=True)
    async for stored in writer.log.back_from((await writer.memories.load(source.id)).stored):
        if stored.state.held(link):
            return unchanged
    # The target is written first, and must not be left holding a link that the source has no room for.
    links.add(source, link)
    await writer.link(link)
    return ImportedLink(id=source.id, status="linked")


async def _judge(corrector: Corrector, given: PairVerdict) -> ImportedVerdict:
    old, new = [await corrector.find(each, judging=True) for each in (given.older, given.newer)]
    identity = partial(labels.identity, corrector.log.hasher, corrector.log.tenant)
    if old.body and new.body and not may_overlap(identity, old.body.about, new.body.about):
        raise FleetmemError("invalid", "newer: must not be about another subject.")
    return ImportedVerdict(id=old.id, status=await corrector.carry_over(old.id, new.id, given.verdict))
