"""Recall among 10,000 and 100,000 memories.

One shortcut: they are loaded with a stand-in for the model, which averages a random vector for each token.
Queries use the real model. The embedded index scans its vectors, so their values do not change its cost.
These hits therefore mean nothing, and only their speed is reported.
"""

import asyncio
import json
import random
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench.agents import Agent, Json, Operator
from bench.figures import timed
from bench.quality import memory_of
from bench.run import Run, Started
from fleetmem_text.embedding.store import model_files
from fleetmem_text.settings import EmbeddingSettings

SMALL, LARGE = 10_000, 100_000
_QUERIES = 300
_LOADERS = 4


async def scale(run: Run) -> None:
    for shape, tenants, bound in (("over 100 tenants", 100, 1.5), ("in one space", 1, 4)):
        small, large = [await _measure(run, size, tenants, f"{size:,} {shape}") for size in (SMALL, LARGE)]
        run.figures.at_most(f"recall with {LARGE:,} / with {SMALL:,} {shape}", large / small, bound)


@asynccontextmanager
async def loaded(run: Run, size: int, tenants: int) -> AsyncIterator[tuple[Started, list[Agent]]]:
    """An installation with so many memories, and the agent of each tenant."""
    name = f"scale-{size}-{tenants}"
    keys = run.folder / f"{name}.json"
    if not keys.exists():
        shutil.rmtree(run.folder / name, ignore_errors=True)
        async with run.start(name, FLEETMEM_EMBEDDING_CACHE=str(_stand_in(run.folder))) as started:
            keys.write_text(json.dumps(await _fill(run, started.operator, size, tenants)))
    async with run.start(name) as started:
        await started.operator.indexed()
        yield started, [Agent(started.operator.http, key) for key in json.loads(keys.read_text())]


async def _measure(run: Run, size: int, tenants: int, title: str) -> float:
    questions, pick = [each.text for chat in run.conversations for each in chat.questions], random.Random(1)
    async with loaded(run, size, tenants) as (started, agents):
        times = [await timed(pick.choice(agents).recall(pick.choice(questions))) for _ in range(_QUERIES)]
        middle = run.figures.times(f"recall, {title}", times)
        if size == LARGE:
            run.figures.at_most(f"ready after, {title}", started.seconds, 10, "s")
            run.figures.at_most(f"memory of all processes, {title}", started.megabytes(), 1_500, "MB")
    return middle


async def _fill(run: Run, operator: Operator, size: int, tenants: int) -> list[str]:
    """With the conversations' turns, over and over in new sessions. Returns the tenants' keys."""
    turns = (
        memory_of(replace(turn, session=f"{lap} {chat.name} {turn.session}"))
        for lap in count()
        for chat in run.conversations
        for turn in chat.turns
    )
    agents, batch = [await operator.agent() for _ in range(tenants)], min(size // tenants, 500)
    batches = ((agents[n % tenants], list[Json](islice(turns, batch))) for n in range(size // batch))

    async def fill() -> None:
        for agent, items in batches:
            await agent.remember_many(items)

    await asyncio.gather(*(fill() for _ in range(_LOADERS)))
    await operator.indexed()
    return [agent.key for agent in agents]


def _stand_in(folder: Path) -> Path:
    """A cache of models in which the configured one is the stand-in."""
    real = model_files(EmbeddingSettings())
    tokens, width = max((tuple(each.dims) for each in onnx.load(real.graph).graph.initializer), key=np.prod)
    table = np.random.default_rng(1).normal(size=(tokens, width)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
            helper.make_node("ReduceMean", ["rows"], ["sentence_embedding"], axes=[1], keepdims=0),
        ],
        "stand-in",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [None, None])],
        [helper.make_tensor_value_info("sentence_embedding", TensorProto.FLOAT, [None, width])],
        [numpy_helper.from_array(table, "table")],
    )
    place = folder / "stand-in" / real.identity
    place.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(real.tokenizer, place / real.tokenizer.name)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, place / real.graph.name)
    return place.parent
