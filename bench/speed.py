"""One caller at a time: `recall`, `remember` and a bulk load."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from statistics import fmean

from bench.agents import Agent, Json, Operator
from bench.conversations import Turn
from bench.figures import timed
from bench.mem0_process import DENSE, HYBRID, Mem0, mem0_forms
from bench.quality import Chat, endless_memories
from bench.run import OURS, Run
from bench.turns import Contender, by_turns, timing
from fleetmem_text.embedding import Embedder, open_embedder
from fleetmem_text.settings import EmbeddingSettings

_BLOCK = 20
_WARM_UP = 10
_EMBEDDING, _PING, _MODEL = "its embedding alone", "an MCP ping alone", "the model alone"
_WITHOUT_NEAR = f"{OURS} with near: false"


async def recall(run: Run) -> None:
    figures, conversation = run.figures, run.conversations[0]
    questions = [question.text for question in conversation.questions[: run.sizes.calls]]
    contenders: dict[str, Contender[str, float]] = {}
    for side, operator in (await run.operators()).items():
        chat = await Chat.load(operator, conversation)
        await operator.indexed()
        contenders[side] = timing(Agent(operator.http, chat.key).recall)
    pinger = await (await run.operator()).agent()
    async with _embedder() as embedder, mem0_forms(run.mem0) as forms:
        contenders |= {
            _EMBEDDING: timing(embedder.embed_query),
            _PING: timing(lambda _: pinger.send("ping", {})),
        }
        for name, mem0 in forms.items():
            await mem0.add([turn.content for turn in conversation.turns])
            contenders[name] = mem0.search
        # With other text than the questions, so that no cache could have their answers.
        await by_turns(contenders, [turn.content for turn in conversation.turns[:_WARM_UP]], _WARM_UP)
        medians = figures.medians("recall", await by_turns(contenders, questions, _BLOCK))
    medians["the floor"] = figures.add(
        "recall, the floor: embedding + ping", medians[_EMBEDDING] + medians[_PING], "ms"
    )
    for other, bound in ((run.release, 0.5), (DENSE, 1), (HYBRID, None), ("the floor", 2)):
        figures.ratio("recall", medians, OURS, other, at_most=bound)


async def remember(run: Run) -> None:
    figures, operators = run.figures, await run.operators()
    looked: dict[str, list[bool]] = {side: [] for side in operators}

    async def writing(operator: Operator, seen: list[bool], **arguments: bool) -> Contender[Turn, float]:
        agent = await operator.agent()

        async def write(turn: Turn) -> None:
            # As a note, since a turn never looks for near matches.
            seen.append(
                (await agent.call("remember", content=turn.content, **arguments))["similar"] is not None
            )

        async def settled() -> None:
            await operator.indexed()
            if has_queue:
                await agent.overlaps(limit=1)

        has_queue = await operator.takes("remember", "near")
        return timing(write, settled)

    async def adding(mem0: Mem0, turns: Sequence[Turn]) -> list[float]:
        return await mem0.add([turn.content for turn in turns])

    contenders = {side: await writing(operator, looked[side]) for side, operator in operators.items()}
    if await operators[OURS].takes("remember", "near"):
        contenders[_WITHOUT_NEAR] = await writing(operators[OURS], [], near=False)
    else:
        print("`remember` takes no `near` here, so it is not measured without the look for near matches.")
    turns = run.conversations[0].turns
    async with _embedder() as embedder, mem0_forms(run.mem0) as forms:
        contenders[_EMBEDDING] = timing(lambda turn: embedder.embed_passages([turn.content]))
        contenders |= {name: partial(adding, mem0) for name, mem0 in forms.items()}
        await by_turns(contenders, turns[:_WARM_UP], _WARM_UP)
        times = await by_turns(contenders, turns[_WARM_UP:][: run.sizes.calls], _BLOCK)
    medians = figures.medians("remember", times)
    for side, seen in looked.items():
        figures.add(
            f"remember, {side}, share whose look for near matches ended in time", fmean(seen[_WARM_UP:])
        )
    for ours, bound in ((OURS, 1), (_WITHOUT_NEAR, 0.6)):
        figures.ratio("remember", medians, ours, run.release)
        figures.ratio("remember", medians, ours, DENSE, at_most=bound)
    figures.ratio("remember", medians, _EMBEDDING, DENSE)


async def bulk(run: Run) -> None:
    size = run.sizes.bulk

    async def loading(operator: Operator, items: Sequence[Json]) -> list[float]:
        agent = await operator.agent()
        await operator.indexed()
        return [await timed(agent.remember_many(items)) + await timed(operator.indexed())]

    async def embedding(items: Sequence[Json]) -> list[float]:
        texts = [item["content"] for item in items]
        chunks = [text[start:end] for text in texts for start, end in embedder.chunks(text)]
        return [await timed(embedder.embed_passages(chunks))]

    contenders: dict[str, Contender[Json, float]] = {
        side: partial(loading, operator) for side, operator in (await run.operators()).items()
    }
    items = list(islice(endless_memories(run), 2 * size))
    async with _embedder() as embedder:
        times = await by_turns(contenders | {_MODEL: embedding}, items, size)
    title = "bulk load until searchable"
    rates = {
        name: run.figures.add(f"{title}, {name}", 1000 * size / fmean(each), "/s")
        for name, each in times.items()
    }
    run.figures.ratio(title, rates, OURS, run.release)
    run.figures.ratio(title, rates, OURS, _MODEL, at_least=0.8)


@asynccontextmanager
async def _embedder() -> AsyncIterator[Embedder]:
    embedder = await open_embedder(EmbeddingSettings())
    try:
        yield embedder
    finally:
        await embedder.close()
