"""Measures contenders by turns, so that a drift in the machine's speed falls on all alike."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from bench.figures import timed

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")
Contender = Callable[[Sequence[ItemT]], Awaitable[Sequence[ResultT]]]
"""Measures a block of items, and returns once its background work has ended too."""


async def by_turns(
    contenders: Mapping[str, Contender[ItemT, ResultT]], items: Sequence[ItemT], block: int = 1
) -> dict[str, list[ResultT]]:
    """Each contender gets every block. The order is reversed for every second one."""
    results: dict[str, list[ResultT]] = {name: [] for name in contenders}
    order = list(contenders)
    for start in range(0, len(items), block):
        for name in order:
            results[name] += await contenders[name](items[start : start + block])
        order.reverse()
    return results


def timing(
    call: Callable[[ItemT], Awaitable[object]], settle: Callable[[], Awaitable[object]] | None = None
) -> Contender[ItemT, float]:
    """Times a call for each item, without a pause, and then waits for `settle`."""

    async def contender(items: Sequence[ItemT]) -> list[float]:
        millis = [await timed(call(item)) for item in items]
        if settle:
            await settle()
        return millis

    return contender
