"""Conversations that ChatGPT, Claude and Claude Code saved: a memory of the kind `message` for each turn."""

import re
from collections.abc import Generator, Iterator, Mapping
from datetime import datetime

from fleetmem_importer import claude_code
from fleetmem_importer.rows import Fault, Fields, Notice, Row

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "system": None,
    "developer": None,
    "tool": None,
}
_CITATION = re.compile(" ?\ue200(?:file)?cite\ue202[^\ue200\ue201]*\ue201")


def chatgpt(fields: Fields) -> Iterator[Row | Notice]:
    """A conversation is a tree. What the user last saw is the path to its current node."""
    nodes = {name: fields.within(node) for name, node in fields.mapping("mapping").items()}
    parents = {name: node.text("parent") for name, node in nodes.items()}
    session, title = fields.text("conversation_id", "id"), fields.text("title")
    time = fields.time("create_time")
    for name in (yield from _path(parents, fields.text("current_node"))):
        message = fields.within(nodes[name].mapping("message"))
        author, content = fields.within(message.mapping("author")), message.mapping("content")
        is_shown = (
            fields.within(content).peek("content_type") in ("", "text", "multimodaltext")
            and message.peek("recipient") in ("", "all")
            and not message.mapping("metadata").get("is_visually_hidden_from_conversation")
        )
        time = message.time("create_time") or time
        text = _CITATION.sub("", claude_code.text_of(_spoken(content.get("parts"))))
        if is_shown and text and (role := _role(author.peek("role"))):
            yield _turn("chatgpt", name, text, role, session, title, time)


def claude(fields: Fields) -> Iterator[Row | Notice]:
    messages = [fields.within(each) for each in fields.items("chat_messages")]
    by_id = {message.text("uuid") or str(place): message for place, message in enumerate(messages)}
    parents = {name: message.text("parent_message_uuid") for name, message in by_id.items()}
    is_tree = any(parent in by_id for parent in parents.values())
    session, title = fields.text("uuid"), fields.text("name")
    time = fields.time("created_at")
    for name in (yield from _path(parents, fields.text("current_leaf_message_uuid"))) if is_tree else by_id:
        message = by_id[name]
        # Where there are blocks, `text` also holds thinking and stand-ins for tools.
        text = claude_code.text_of(message.take("content")[1] or message.text("text"))
        time = message.time("created_at") or time
        if text and (role := _role(message.peek("sender"))):
            yield _turn("claude", f"{session} {name}", text, role, session, title, time)


def transcript(fields: Fields) -> Iterator[Row]:
    """One line of Claude Code's."""
    if turn := claude_code.turn_of(fields.rest()):
        time = fields.time("timestamp")
        row = _turn("claude-code", turn.id, turn.content, turn.role, turn.session, None, time)
        # The capture hook may send the same turn, before or after.
        row.memory["as_conversation"] = True
        yield row


def _role(given: str) -> str | None:
    """None for one whose turns are left out."""
    if given not in _ROLES:
        raise Fault("A turn has no known role, so the conversation was read only up to there.")
    return _ROLES[given]


def _spoken(parts: object) -> object:
    """A voice chat has its words in parts of their own."""
    return [
        part.get("text")
        if isinstance(part, dict) and part.get("content_type") == "audio_transcription"
        else part
        for part in (parts if isinstance(parts, list) else [parts])
    ]


def _path(parents: Mapping[str, str | None], leaf: str | None) -> Generator[Notice, None, list[str]]:
    """From the root. Where no leaf is named, it is the last one."""
    if leaf not in parents:
        if leaf:
            yield Notice("A conversation's current message is missing, so its last branch was read.")
        inner = set(parents.values())
        leaf = next((name for name in reversed(list(parents)) if name not in inner), None)
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in path:
        path[leaf], leaf = None, parents[leaf]
    if parents and (not path or leaf in path):
        raise Fault("The conversation's messages answer each other in a circle.")
    return list(reversed(path))


def _turn(
    source: str,
    identity: str | None,
    text: str,
    role: str,
    session: str | None,
    title: str | None,
    time: datetime | None,
) -> Row:
    memory = {
        "content": text,
        "kind": "message",
        "speaker": role,
        "session": session,
        "occurred_at": time,
        "metadata": {"role": role} | ({"title": title} if title else {}),
    }
    return Row(memory, source, identity)
