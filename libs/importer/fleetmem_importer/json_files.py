"""JSON files. Each record is recognised by its shape, so a file's name does not matter."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fleetmem_importer import claude_code, conversations, own, products
from fleetmem_importer.dates import Dates
from fleetmem_importer.json_records import Found, JsonRecords, Record, Wrapper
from fleetmem_importer.rows import Document, Entry, Fault, Fields, Notice, Row
from fleetmem_importer.text import MAX_ROW, TOO_LONG, Text

Meaning = Callable[[Fields], Iterator[Row | Document | Notice]]

_TEXTS = ("content", "memory")
_LISTS = {
    **dict.fromkeys(("results", "captures", "thoughts", "entities", "memories"), _TEXTS),
    **dict.fromkeys(("data", "conversations"), (*products.CONTENT, "name", "type")),
}
"""Each with the members by which the object that has it is a record itself."""
_CONVERSATIONS = (conversations.chatgpt, conversations.claude, conversations.transcript)
_MEM0_PAGES = (20, 100)
_REMEM_VERSION = 2


def read(text: Text, dates: Dates) -> Iterator[Entry]:
    mem0_rows, more = 0, False
    passed_over: Counter[str] = Counter()
    with text.opened() as opened:
        for line, found in _unwrapped(JsonRecords(opened, _LISTS)):
            if isinstance(found, Fault):
                yield line, found
            elif isinstance(found, Wrapper):
                more = bool(found.members.get("next") or found.members.get("hasmore"))
                yield from ((line, notice) for notice in _newer(found.members))
                if any(isinstance(found.members.get(name), str) for name in _TEXTS):
                    yield line, Fault("The object was read as a list of rows, so its own text was left out.")
            else:
                fields = Fields(found.value if isinstance(found.value, dict) else {}, dates)
                meaning = _meaning(fields, found)
                if found.within not in ("", *_LISTS) and meaning is not products.knowledge_graph:
                    passed_over[found.within] += 1
                    continue
                mem0_rows += meaning is products.mem0
                try:
                    if found.size > MAX_ROW and meaning not in _CONVERSATIONS:
                        raise Fault(TOO_LONG)
                    yield from ((line, row) for row in meaning(fields))
                except Fault as fault:
                    yield line, fault
    if more:
        yield 0, Notice("The last reply in the file says that more pages follow. Import them all together.")
    elif mem0_rows in _MEM0_PAGES:
        yield 0, Notice(f"Exactly {mem0_rows} rows: mem0's get_all stops there unless given a higher limit.")
    for name, count in passed_over.items():
        yield 0, Notice(f"The list {name[:24]} holds no memories, so its {count:,} entries were passed over.")


def _unwrapped(found: Iterable[Found]) -> Iterator[Found]:
    """A server may put its reply, or one record, under `data`."""
    for line, each in found:
        outer = each.value if isinstance(each, Record) and isinstance(each.value, dict) else {}
        if isinstance(data := outer.get("data"), dict) and outer.keys() <= {
            "data",
            "status",
            "success",
            "code",
        }:
            name = next((name for name in _LISTS if isinstance(data.get(name), list)), "")
            yield from ((line, Record(record, name)) for record in (data[name] if name else [data]))
        else:
            yield line, each


def _meaning(fields: Fields, record: Record) -> Meaning:
    if fields.has(own.MARK):
        return own.read
    if fields.has("mapping", "chat_messages") and not fields.has(*products.CONTENT):
        return conversations.chatgpt if fields.has("mapping") else conversations.claude
    if isinstance(record.value, dict) and claude_code.is_entry(record.value):
        return conversations.transcript
    if record.within == "thoughts" or fields.has("thought_type"):
        return products.mentisdb
    if record.within == "captures" or fields.has("session_key", "trust_state"):
        return products.remem
    if fields.has("memory"):
        return products.mem0
    if fields.has("observations", "entityType", "relationType") and not fields.has("content"):
        return products.knowledge_graph
    return products.plain if fields.has(*products.CONTENT) else _unknown


def _unknown(_: Fields) -> Iterator[Row]:
    raise Fault(
        "Not a memory: expected an object with content or memory, an entity, a relation or a conversation."
    )


def _newer(members: dict[str, Any]) -> Iterator[Notice]:
    if isinstance(version := members.get("version"), int) and version > _REMEM_VERSION:
        yield Notice(f"The file is of version {version}, and was read as version {_REMEM_VERSION}.")
