"""A LangChain chat history. Needs the extra `langchain`."""

from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import BaseMessage, ChatMessage, convert_to_messages, messages_from_dict

from fleetmem.client import Client
from fleetmem.paging import all_memories
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import MemoryView
from fleetmem_contracts.operations.writing import Refused

_FORMAT = "langchain.v1"
_SPEAKERS = {"human": "user", "ai": "assistant"}
_BATCH = 15
"""So many of the largest messages fit in one request."""


class FleetmemChatHistory(BaseChatMessageHistory):
    """Each message is a memory of the kind `message`, so `recall` finds it too."""

    def __init__(self, client: Client, session: str, *, space: str | None = None) -> None:
        if not session:
            raise FleetmemError("invalid", "session: must not be empty.")
        self._client = client
        self._where: dict[str, Any] = {"space": space, "session": session}

    @property
    def messages(self) -> list[BaseMessage]:  # type: ignore[override]
        return [_message(turn) for turn in self._turns()][::-1]

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        """Raises for the first message that is refused. Others may have been stored."""
        items = [self._where | _memory(message) for message in messages]
        for start in range(0, len(items), _BATCH):
            for result in self._client.remember_many(items[start : start + _BATCH]).results:
                if isinstance(result, Refused):
                    raise FleetmemError.from_problem(result.error)

    def clear(self) -> None:
        for turn in list(self._turns()):
            self._client.forget(turn.id, confirm=True)

    def _turns(self) -> Iterator[MemoryView]:
        return all_memories(self._client, kinds=["message"], **self._where)


def _memory(message: BaseMessage) -> dict[str, Any]:
    fields = message.model_dump(mode="json", exclude_defaults=True) | {"type": message.type}
    text = str(message.text)
    if text.strip() and isinstance(message.content, str):
        del fields["content"]
    speaker = message.role if isinstance(message, ChatMessage) else _SPEAKERS.get(message.type, message.type)
    return {
        "kind": "message",
        "content": text if text.strip() else "(no text)",
        "speaker": "assistant" if message.type == "AIMessageChunk" else speaker,
        "metadata": {_FORMAT: fields},
    }


def _message(turn: MemoryView) -> BaseMessage:
    content = turn.content or ""
    if isinstance(fields := turn.metadata.get(_FORMAT), dict):
        return messages_from_dict([{"type": fields["type"], "data": {"content": content, **fields}}])[0]
    # A turn that something else wrote.
    if turn.speaker in ("user", "assistant", "system"):
        return convert_to_messages([(turn.speaker, content)])[0]
    return ChatMessage(role=turn.speaker or "user", content=content)
