"""What rooms, feedback, links and branches add to a recall. The same notes are recalled in each, by turns."""

from itertools import pairwise
from statistics import median

from bench import notes
from bench.agents import Agent, Operator
from bench.figures import timed
from bench.run import Run

_ROOM = "room:fleet"
_PASSES = 3


async def teamwork(run: Run) -> None:
    texts, queries = notes.load()
    operator = await run.operator()
    alone, _ = await _filled(operator, texts, "default")
    member, _ = await _filled(operator, texts, _ROOM)
    learner, ids = await _filled(operator, texts, _ROOM)
    for source, target in pairwise(ids):
        await learner.call("link", id=source, relation="related_to", target=target)
    for text in texts:
        recalled = await learner.call("recall", query=text)
        used = [hit["id"] for hit in recalled["hits"][:1]]
        await learner.call("feedback", recall_id=recalled["recall_id"], ids=used, outcome=1)
    forker, _ = await _filled(operator, texts, "default")
    await forker.call("fork_space", name="trial")
    await operator.indexed()
    places = {
        "in a private space": (alone, "default"),
        "in a room": (member, _ROOM),
        "in a room with feedback and links on every note": (learner, _ROOM),
        "through a branch": (forker, "trial"),
    }
    times: dict[str, list[float]] = {name: [] for name in places}
    for query in queries * _PASSES:
        for name, (agent, space) in places.items():
            times[name].append(await timed(agent.recall(query.text, spaces=[space])))
    (first, plain), *others = times.items()
    base = run.figures.times(f"recall {first}", plain)
    for name, millis in others:
        run.figures.add(f"recall {name} / private", median(millis) / base)


async def _filled(operator: Operator, texts: list[str], space: str) -> tuple[Agent, list[str]]:
    """In a tenant of its own."""
    agent = await operator.agent(rooms=[_ROOM], default_space=space)
    return agent, await agent.remember_many([{"content": text} for text in texts])
