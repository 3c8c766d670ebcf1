"""Rejecting a text, lifting that, and holding new text against what was rejected."""

from fleetmem_bus.memories import Memories
from fleetmem_bus.rules import Rulebook, rulebook
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.ids import text_id
from fleetmem_ingest.comparisons import compare
from fleetmem_ingest.domain import trust
from fleetmem_ingest.domain.changes import Change
from fleetmem_ingest.domain.memories import rejected
from fleetmem_ingest.editor import Editor
from fleetmem_ingest.journal import Journal, retrying
from fleetmem_runtime.runtime import Runtime


async def set_rule(journal: Journal, tenant: str, rule: Rule, *, imposed: bool) -> None:
    async def attempt() -> None:
        book = await rulebook(journal.log, tenant)
        if book.rules.get(rule.key) != (rule if imposed else None):
            await journal.append(book.subject, Change("imposed" if imposed else "lifted", rule), book.seq)

    await retrying(attempt)


async def reject(
    runtime: Runtime, editor: Editor, identity: str, reason: str | None, *, whole_tenant: bool = False
) -> Memory:
    caller = editor.caller
    memory = await editor.change(identity, lambda it: trust.reject(it, caller, reason))
    if memory.trust == "rejected":
        text = text_id(runtime.hasher, caller.tenant, memory.wording)
        rule = Rule(text=text, space=None if whole_tenant else memory.space.scope, memory=memory.id)
        await set_rule(editor.journal, caller.tenant, rule, imposed=True)
    return memory


async def refuse_if_rejected(runtime: Runtime, book: Rulebook, draft: Memory) -> None:
    for rule in book.rejections_of(runtime.hasher, draft):
        raise rejected((await Memories(runtime.log).load(book.tenant, rule.memory or "")).memory)


async def resembles_rejected(runtime: Runtime, caller: Caller, book: Rulebook, draft: Memory) -> bool:
    """Raises `unavailable` where that cannot be told, so that nothing slips by."""
    return bool(
        book.rejections_in(draft.space.scope) and await compare(runtime, caller, draft, "rejected_like")
    )
