"""The console's pages, with 10,000 and with 100,000 memories in the space that they show."""

import asyncio
from statistics import median

from bench.figures import timed
from bench.run import Run
from bench.scale import loaded
from tests.support.console import Visitor

_LOADS = 7
_FAILURE = 'role="alert"'


async def console(run: Run) -> None:
    few, many = run.sizes.memories // 10, run.sizes.memories
    small, large = [await _measure(run, size) for size in (few, many)]
    for name, millis in large.items():
        run.figures.add(f"console, {name}, with {many:,}, p50", millis, "ms")
        run.figures.add(f"console, {name}, with {many:,} / with {few:,}", millis / small[name])


async def _measure(run: Run, size: int) -> dict[str, float]:
    async with loaded(run, size, 1) as (started, [writer]):
        me = await writer.call("whoami")
        admin = await started.operator.agent(me["tenant"], me["principal"], role="admin")
        listed = await writer.call("list_memories")
        visitor = Visitor(started.installation.url)
        await asyncio.to_thread(visitor.sign_in, admin.key)

        def load(page: str, query: dict[str, str]) -> None:
            response = visitor.get(page, **query)
            if not response.is_success or _FAILURE in response.text:
                raise LookupError(f"The page {page} shows a failure.")

        pages = _pages(
            run.conversations[0].questions[0].text, listed["memories"][0]["id"], listed["next_cursor"]
        )
        return {
            name: median([await timed(asyncio.to_thread(load, *page)) for _ in range(_LOADS)])
            for name, page in pages.items()
        }


def _pages(question: str, memory: str, cursor: str) -> dict[str, tuple[str, dict[str, str]]]:
    return {
        "browse": ("memories", {}),
        "browse, a later page": ("memories", {"cursor": cursor}),
        "search": ("memories", {"q": question}),
        "a memory": ("memory", {"id": memory}),
        "who was served it": ("memory/served", {"id": memory}),
        "review": ("review", {}),
        "review, everything": ("review", {"tab": "everything"}),
        "audit": ("audit", {}),
        "audit, a filter that nothing matches": ("audit", {"principal": "nobody"}),
        **{page: (page, {}) for page in ("rooms", "skills", "keys", "policy", "health")},
    }
