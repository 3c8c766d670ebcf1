"""Claude Code's transcripts: JSON Lines, of which only some are things that were said.

It needs only the standard library, so that a hook which uses it starts quickly.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_UNSAID_BLOCK = re.compile("thinking|reasoning|tool", re.IGNORECASE)
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|ide_[a-z_]+|task-notification"
    r"|user-prompt-submit-hook)>.*?(?:</\1>|\Z)|^\[Request interrupted by user[a-z ]*\]$",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    content: str
    session: str | None
    id: str | None
    timestamp: str | None


def is_entry(record: Mapping[str, Any]) -> bool:
    """Whether it is a line of a transcript, said or not."""
    is_bookkeeping = record.get("type") in _BOOKKEEPING and ("leafUuid" in record or "snapshot" in record)
    is_of_session = "sessionId" in record and "type" in record
    has_own_text = "content" in record and "parentUuid" not in record and "operation" not in record
    return is_bookkeeping or (
        is_of_session and not has_own_text and not {"text", "memory", "note", "notes", "body"} & record.keys()
    )


def turn_of(record: Mapping[str, Any]) -> Turn | None:
    """What the user typed or the assistant answered: no tool call or result, no thinking, nothing injected."""
    role, message = record.get("type"), record.get("message")
    if role not in ("user", "assistant") or not isinstance(message, dict) or any(map(record.get, _NOT_SAID)):
        return None
    text = text_of(message.get("content"))
    text = _INJECTED.sub("", text).strip() if role == "user" else text
    if not text or message.get("model") == "<synthetic>":
        return None
    session, identity, time = (
        value if isinstance(value := record.get(name), str) else None
        for name in ("sessionId", "uuid", "timestamp")
    )
    return Turn(role, text, session, identity, time)


def turns(lines: Iterable[str | bytes]) -> Iterator[Turn]:
    """Of a transcript that may still be being written, so a line that is not whole is passed over."""
    for line in lines:
        record = None
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
        if isinstance(record, dict) and (turn := turn_of(record)):
            yield turn


def text_of(content: object) -> str:
    """Of a message's content, which is text or a list of blocks. A block of an unknown type keeps its text."""
    blocks = content if isinstance(content, list) else [content]
    texts = (
        each.get("text")
        if isinstance(each, dict) and not _UNSAID_BLOCK.search(str(each.get("type")))
        else each
        for each in blocks
    )
    return "\n\n".join(each.strip() for each in texts if isinstance(each, str) and each.strip())
