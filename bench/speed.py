"""One caller at a time, with one conversation in its space."""

import asyncio
import json
import time
from asyncio.subprocess import PIPE
from statistics import median

from bench import notes
from bench.agents import Agent, Operator
from bench.conversations import Conversation
from bench.figures import Figures, timed
from bench.quality import memory_of
from bench.run import Run
from fleetmem_text.embedding import Embedder, open_embedder
from fleetmem_text.settings import EmbeddingSettings

_PROBES = 40
_BULK_TURNS = 3_000


async def speed(run: Run) -> None:
    embedder = await open_embedder(EmbeddingSettings())
    try:
        if run.target:
            async with run.operator("speed") as operator:
                await _measure(run, operator, embedder)
            return
        async with run.start("speed"):
            pass  # The first start may download.
        async with run.start("speed") as started:
            run.figures.at_most("ready after", started.seconds, 10, "s")
            await _measure(run, started.operator, embedder)
            run.figures.at_most("memory of all processes", started.megabytes(), 1_000, "MB")
    finally:
        await embedder.close()


async def _measure(run: Run, operator: Operator, embedder: Embedder) -> None:
    figures, conversation, agent = run.figures, run.conversations[0], await operator.agent()
    writes = [await timed(agent.call("remember", **memory_of(turn))) for turn in conversation.turns]
    remember = figures.times("remember a turn", writes)
    await operator.indexed()
    recall = await _recall(figures, agent, conversation, embedder)
    if run.mem0:
        await _beside_mem0(run, conversation, remember, recall)
    await _notes(figures, operator)
    await _bulk(run, operator, embedder)


async def _recall(figures: Figures, agent: Agent, conversation: Conversation, embedder: Embedder) -> float:
    recalls, pings, embeddings = [], [], []
    for question in conversation.questions:
        recalls.append(await timed(agent.recall(question.text)))
        pings.append(await timed(agent.send("ping", {})))
        embeddings.append(await timed(embedder.embed_query(question.text)))
    recall = figures.times("recall", recalls)
    floor = figures.add("one query's embedding, p50", median(embeddings), "ms")
    floor += figures.add("an MCP ping, p50", median(pings), "ms")
    figures.at_most("recall / (embedding + ping)", recall / floor, 2.5)
    return recall


async def _notes(figures: Figures, operator: Operator) -> None:
    """A recall waits for the indexes, so the first one after a write tells when that was searchable."""
    agent, (texts, _) = await operator.agent(), notes.load()
    writes, compared = [], 0
    for text in texts:
        start = time.perf_counter()
        compared += (await agent.call("remember", content=text))["similar"] is not None
        writes.append((time.perf_counter() - start) * 1000)
    figures.times("remember a note", writes)
    figures.add("share of those with `similar` ready", compared / len(texts))
    paced = []
    for mode in ("keyword", "hybrid"):
        agent, waits = await operator.agent(), []
        for text in texts[:_PROBES]:
            await operator.indexed()
            stored = await agent.call("remember", content=text)
            paced.append(stored["similar"] is not None)
            start = time.perf_counter()
            if stored["id"] not in [hit["id"] for hit in await agent.recall(text, mode=mode)]:
                raise LookupError("A recall did not find the write before it.")
            waits.append((time.perf_counter() - start) * 1000)
        figures.times(f"from the ack until a {mode} recall has returned it", waits)
    figures.add("share of writes to idle indexes with `similar` ready", sum(paced) / len(paced))


async def _bulk(run: Run, operator: Operator, embedder: Embedder) -> None:
    turns = [turn for conversation in run.conversations for turn in conversation.turns][:_BULK_TURNS]
    chunks = [turn.content[start:end] for turn in turns for start, end in embedder.chunks(turn.content)]
    agent = await operator.agent()
    await operator.indexed()
    alone = await timed(embedder.embed_passages(chunks))
    loading = await timed(agent.remember_many([memory_of(turn) for turn in turns]))
    loading += await timed(operator.indexed())
    run.figures.add("the model's own batch rate", 1000 * len(turns) / alone, "/s")
    run.figures.add("bulk load until searchable", 1000 * len(turns) / loading, "/s")
    run.figures.at_least("bulk load / the model's rate", alone / loading, 0.7)


async def _beside_mem0(run: Run, conversation: Conversation, remember: float, recall: float) -> None:
    given = {
        "turns": [turn.content for turn in conversation.turns],
        "questions": [question.text for question in conversation.questions],
    }
    figures, medians = run.figures, {}
    for mode in ("dense", "hybrid"):
        process = await asyncio.create_subprocess_exec(
            str(run.mem0), "-m", "bench.mem0_baseline", mode, stdin=PIPE, stdout=PIPE
        )
        output, _ = await process.communicate(json.dumps(given).encode())
        if process.returncode:
            print(f"mem0 could not be run in its {mode} form.")
            continue
        for call, millis in json.loads(output.splitlines()[-1]).items():
            medians[call, mode] = figures.times(f"mem0 {call}, {mode}", millis)
    for name, ours, theirs, bound in (
        ("recall / mem0's dense search", recall, ("search", "dense"), 1),
        ("recall / mem0's hybrid search", recall, ("search", "hybrid"), 0.4),
        ("remember / mem0's dense add", remember, ("add", "dense"), 0.5),
    ):
        if theirs in medians:
            figures.at_most(name, ours / medians[theirs], bound)
