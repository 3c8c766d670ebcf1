"""A LangGraph store. Needs the extra `langchain`."""

import asyncio
import hashlib
import json
import operator
import secrets
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from fleetmem.client import Client
from fleetmem.paging import all_memories, require_complete
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.reading import MemoryView

_FORMAT = "langgraph.v1"
_SEARCHABLE = "langgraph.searchable"
_ATTEMPTS = 20
_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class FleetmemStore(BaseStore):
    """An item is a memory: its value is in the metadata, and its text is what a search matches.

    `session` stands for its namespace and key, and a tag for each prefix of its namespace.
    """

    def __init__(self, client: Client, *, space: str = "langgraph") -> None:
        self._client = client
        self._space = space

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._perform(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _perform(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return next(map(_item, self._versions(op)), None)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        # Another writer may replace the item between the read and the write.
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                self._put(op)
                break
            except FleetmemError as error:
                if error.code != "conflict" or attempt == _ATTEMPTS:
                    raise
        return None

    def _versions(self, op: GetOp | PutOp) -> list[MemoryView]:
        """Newest first. There are several only after first puts that raced."""
        return list(all_memories(self._client, space=self._space, session=_digest(op.namespace, op.key)))

    def _put(self, op: PutOp) -> None:
        versions = self._versions(op)
        if op.value is not None:
            earlier = versions.pop(0) if versions else None
            place = {"namespace": op.namespace, "key": op.key}
            created = {"created_at": _item(earlier).created_at} if earlier else {}
            text = _text(op)
            prefixes = [_digest(op.namespace[:length]) for length in range(1, len(op.namespace) + 1)]
            self._client.remember(
                text or "(no text)",
                space=self._space,
                session=_digest(op.namespace, op.key),
                # Unique, so that equal text under two keys, or beside another value, is no duplicate.
                about=secrets.token_hex(12).translate(_LETTERS),
                tags=[_FORMAT, *prefixes, *[_SEARCHABLE] * bool(text)],
                metadata={_FORMAT: place | created, "value": dict(op.value)},
                supersedes=earlier.id if earlier else None,
            )
        for version in versions:
            self._client.forget(version.id, confirm=True)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        tag = _digest(op.namespace_prefix) if op.namespace_prefix else _FORMAT
        wanted = op.offset + op.limit
        if op.query:
            limit = 100 if op.filter else max(1, min(wanted, 100))
            recalled = self._client.recall(
                op.query, spaces=[self._space], tags=[tag, _SEARCHABLE], limit=limit, max_tokens=20_000
            )
            require_complete(recalled.degraded)
            items: Iterable[SearchItem] = (_item(hit, hit.score) for hit in _distinct(recalled.hits))
        else:
            items = self._items(tag)
        return list(
            islice((item for item in items if _matches(item.value, op.filter or {})), op.offset, wanted)
        )

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        found = {
            item.namespace[: op.max_depth]
            for item in self._items(_FORMAT)
            if all(_meets(item.namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(found)[op.offset : op.offset + op.limit]

    def _items(self, tag: str) -> Iterator[SearchItem]:
        return map(_item, _distinct(all_memories(self._client, space=self._space, tags=[tag])))


def _digest(*parts: object) -> str:
    """Short whatever it stands for, and all letters, so that redaction sees no number or key in it."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32].translate(_LETTERS)


def _distinct(memories: Iterable[Any]) -> Iterator[Any]:
    seen = set()
    for memory in memories:
        if memory.session not in seen:
            seen.add(memory.session)
            yield memory


def _item(memory: MemoryView, score: float | None = None) -> SearchItem:
    stored: Any = memory.metadata
    place = stored[_FORMAT]
    created = place.get("created_at", memory.recorded_at)
    return SearchItem(
        tuple(place["namespace"]), place["key"], stored["value"], created, memory.recorded_at, score
    )


def _text(op: PutOp) -> str:
    if op.index is False:
        return ""
    if op.index:
        return "\n".join(text for path in op.index for text in get_text_at_path(op.value, path)).strip()
    return "\n".join(_leaves(dict(op.value or {}))).strip()


def _leaves(value: object, label: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(each, f"{name}: ")
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _leaves(each, label)
    elif value is not None:
        yield f"{label}{value}"


def _matches(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(_holds(value, name, operand) for name, operand in wanted.items())


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == operand) is (name == "$eq")
    if name in _ORDERINGS:
        try:
            return bool(_ORDERINGS[name](value, operand))
        except TypeError:
            return False
    if name.startswith("$"):
        raise FleetmemError("invalid", f"filter: the operators are $eq, $ne, {', '.join(_ORDERINGS)}.")
    return isinstance(value, dict) and _matches(value.get(name), operand)


def _meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    path = condition.path
    part = (
        namespace[: len(path)]
        if condition.match_type == "prefix"
        else namespace[len(namespace) - len(path) :]
    )
    return len(part) == len(path) and all(
        want in ("*", label) for want, label in zip(path, part, strict=True)
    )
