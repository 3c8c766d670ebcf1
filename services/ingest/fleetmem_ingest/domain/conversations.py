"""From a conversation to its turns as memories."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from fleetmem_contracts import labels
from fleetmem_contracts.bindings import bound_to
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.events.extractions import Conversation
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.ids import normalised
from fleetmem_contracts.operations.conversations import RememberConversation
from fleetmem_ingest.domain.changes import Change

_CONTEXT_TURNS = 2


def identity(hasher: Hasher, caller: Caller, space: str, session: str) -> str:
    session = labels.identity(hasher, caller.tenant, session)
    return hasher("conversation", caller.principal, space, session, *filter(None, [bound_to(hasher, caller)]))


def first_key(hasher: Hasher, conversation: str, role: str, time: datetime, content: str) -> str:
    """The key that `turns` gives a turn which has no name, and has not been said before."""
    return f"{_saying(hasher, conversation, role, '', time, content)}-1"


def _saying(hasher: Hasher, conversation: str, role: str, name: str, at: datetime | None, text: str) -> str:
    return hasher("turn", conversation, role, name, str(at.timestamp()) if at else "", normalised(text))


def turns(hasher: Hasher, conversation: str, given: RememberConversation) -> Iterator[dict[str, Any]]:
    """The arguments of a `remember` for each. Its key says who said what, when, and for which time over.

    Its position is no part of that, since clients drop the oldest turns and rewrite the system prompt.
    """
    said: Counter[str] = Counter()
    for turn in given.messages:
        if not turn.content.strip():
            continue
        saying = _saying(hasher, conversation, turn.role, turn.name or "", turn.occurred_at, turn.content)
        said[saying] += 1
        yield {
            **given.model_dump(include={"space", "session", "about", "tags", "expires_at"}),
            "content": turn.content,
            "kind": "message",
            "speaker": turn.name or turn.role,
            "metadata": given.metadata | {"role": turn.role},
            "occurred_at": turn.occurred_at or given.occurred_at,
            "idempotency_key": f"{saying}-{said[saying]}",
        }


def advance(present: Conversation | None, handed: Sequence[Memory]) -> Change[Conversation] | None:
    until = max(turn.body_seq for turn in handed)
    if present and present.until >= until:
        return None
    last = [*(present.last if present else ()), *(turn.id for turn in handed)]
    return Change(
        "advanced",
        (present or Conversation(until=0, last=[])).replace(until=until, last=last[-_CONTEXT_TURNS:]),
    )
