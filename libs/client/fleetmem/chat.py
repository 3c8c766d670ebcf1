"""Recalled memory for an OpenAI-style message list."""

from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, TypeVar, overload

from fleetmem.client import AsyncClient, Client
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations.reading import Recalled
from fleetmem_contracts.printing import literal

MessageT = TypeVar("MessageT")
_OPEN, _CLOSE = "<recalled_memory>\n", "\n</recalled_memory>\n\n"
_SHOWN = {"id", "content", "kind", "about", "speaker", "author", "trust", "occurred_at"}
_QUERY_CHARACTERS = Limits.model_fields["max_query_characters"].default


@overload
def with_memory(client: Client, messages: Sequence[MessageT], **options: Any) -> list[MessageT]: ...
@overload
def with_memory(
    client: AsyncClient, messages: Sequence[MessageT], **options: Any
) -> Coroutine[Any, Any, list[MessageT]]: ...
def with_memory(client: Client | AsyncClient, messages: Sequence[Any], **options: Any) -> Any:
    """A copy of `messages` in which the last user message begins with what is recalled for it.

    Memory is data, so it never gets the system role. `options` are those of `recall`.
    """
    turn = _Turn(messages, options)
    if isinstance(client, AsyncClient):
        return _later(client, turn)
    return turn.given(client.recall(**turn.arguments) if turn.arguments else None)


async def _later(client: AsyncClient, turn: "_Turn") -> list[Any]:
    return turn.given(await client.recall(**turn.arguments) if turn.arguments else None)


class _Turn:
    def __init__(self, messages: Sequence[Any], options: dict[str, Any]) -> None:
        self._messages = list(messages)
        users = [
            n
            for n, each in enumerate(self._messages)
            if isinstance(each, Mapping) and each.get("role") == "user"
        ]
        self._index = users[-1] if users else None
        self._content = _bare(self._messages[users[-1]].get("content") or "") if users else ""
        parts = [{"text": self._content}] if isinstance(self._content, str) else self._content
        query = "\n".join(part.get("text", "") for part in parts).strip()[-_QUERY_CHARACTERS:]
        arguments = {"query": query, "max_tokens": 2_000, **options}
        self.arguments = arguments if users and arguments["query"] else {}

    def given(self, recalled: Recalled | None) -> list[Any]:
        if recalled and self._index is not None:
            content, block = self._content, _block(recalled)
            if block:
                content = (
                    block + content
                    if isinstance(content, str)
                    else [{"type": "text", "text": block}, *content]
                )
            self._messages[self._index] = {**self._messages[self._index], "content": content}
        return self._messages


def _bare(content: Any) -> Any:
    """Without the memory that an earlier call added, as in a loop of tool calls."""
    if isinstance(content, str):
        return content.partition(_CLOSE)[2] if content.startswith(_OPEN) and _CLOSE in content else content
    return [part for part in content if not (part.get("text") and _bare(part["text"]) == "")]


def _block(recalled: Recalled) -> str:
    hits = (hit for hit in recalled.hits if not hit.weak)
    lines = [hit.model_dump(mode="json", include=_SHOWN, exclude_none=True) for hit in hits]
    lines += [{"incomplete": each.model_dump()} for each in recalled.degraded]
    # One line each, and no `<`, so that no memory can close the block.
    written = [literal(line).replace("<", "\\u003c") for line in lines]
    return _OPEN + "\n".join([recalled.notice, *written]) + _CLOSE if lines else ""
