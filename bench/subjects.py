"""One room with ten memories for each of many subjects: a profile and a confined recall, beside a recall.

It is loaded with `scale.py`'s stand-in for the model, so only speed is reported. Pairs are sought only for the
subjects that are asked about, since doing so for all would take hours.
"""

import asyncio
import json
import random
import shutil
from collections.abc import Iterator
from itertools import cycle, islice, product

from bench.agents import Agent, Json, Refused
from bench.run import OURS, Run, Started
from bench.scale import stand_in
from bench.turns import Contender, by_turns, timing
from fleetmem_contracts.subjects import LOG, STATE
from fleetmem_store.jetstream import JetStreamRecords
from fleetmem_store.progress import Progress

_ROOM = "room:customers"
_KINDS = ("fact",) * 4 + ("preference",) * 2 + ("note",) * 4
_BATCH, _LOADERS, _BLOCK, _MAX_CALLS = 500, 4, 10, 150


async def subjects(run: Run) -> None:
    """Each call is about a subject that no other call asks for, so none finds its memories cached for it."""
    size = run.sizes.memories
    many, name = size // len(_KINDS), f"subjects-{size}"
    questions, pick = [it.text for chat in run.conversations for it in chat.questions], random.Random(1)
    calls = min(run.sizes.calls, many // 4, _MAX_CALLS)
    key = await _key(run, name, many, 3 * calls)
    asked = [pick.choice(questions) for _ in range(calls)]
    names = [_name(number) for number in pick.sample(range(3 * calls), 3 * calls)]
    async with run.start(name) as started:
        await started.operator.indexed()
        desk = Agent(started.operator.http, key)
        bound = [
            Agent(desk.http, (await desk.call("delegate_key", about=names.pop()))["key"])
            for _ in range(calls)
        ]

        async def profile(_: str) -> None:
            result = await desk.call("profile", about=names.pop())
            if result["degraded"] or not result["facts"]:
                raise Refused({"code": "incomplete", "detail": result})

        contenders: dict[str, Contender[str, float]] = {
            "recall": timing(desk.recall),
            "recall with about": timing(lambda query: desk.recall(query, about=names.pop())),
            "recall by a bound key": timing(lambda query: bound.pop().recall(query)),
            "profile": timing(profile),
        }
        title = f"{many:,} subjects, {size:,} memories"
        medians = run.figures.medians(title, await by_turns(contenders, asked, _BLOCK))
    for contender in list(contenders)[1:]:
        run.figures.ratio(title, medians, contender, "recall", at_most=1)


async def _key(run: Run, name: str, many: int, asked: int) -> str:
    """Of a writer in the room. Fills it, unless that has been done."""
    file = run.folder / f"{name}.json"
    if not file.exists():
        shutil.rmtree(run.folder / f"{name}-{OURS}", ignore_errors=True)
        async with run.start(name, FLEETMEM_EMBEDDING_CACHE=str(stand_in(run.folder))) as started:
            file.write_text(json.dumps(await _fill(run, started, many, asked)))
    return str(json.loads(file.read_text()))


async def _fill(run: Run, started: Started, many: int, asked: int) -> str:
    """The first `asked` subjects come last. Returns once no background work is left to disturb the measurement."""
    desk = await started.operator.agent(rooms=[_ROOM], default_space=_ROOM)
    texts = cycle(turn.content for chat in run.conversations for turn in chat.turns)

    async def load(numbers: range) -> None:
        items: Iterator[Json] = (
            {"content": next(texts), "about": _name(number), "kind": kind}
            for kind, number in product(_KINDS, numbers)
        )

        async def loader() -> None:
            while batch := list(islice(items, _BATCH)):
                await desk.remember_many(batch)

        await asyncio.gather(*(loader() for _ in range(_LOADERS)))
        await started.operator.indexed()

    await load(range(asked, many))
    await _skip_pairs(started, (await desk.call("whoami"))["tenant"])
    await load(range(asked))
    await desk.overlaps(limit=1)
    return desk.key


async def _skip_pairs(started: Started, tenant: str) -> None:
    """Moves the tenant's search for pairs to the end of the log. The search itself may be first to save."""
    async with started.installation.nats() as client:
        progress, head = Progress(JetStreamRecords(client, STATE)), await JetStreamRecords(client, LOG).head()
        for _ in range(100):
            searched, expected = await progress.load(tenant)
            if searched >= head:
                return
            await progress.save(tenant, head, expected)
    raise TimeoutError("The search for pairs could not be moved on.")


def _name(number: int) -> str:
    return f"customer-{number}"
