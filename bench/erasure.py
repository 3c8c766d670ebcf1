"""A large erasure, from the call to the receipt."""

import asyncio
import time

from bench.run import Run

_ERASED = 10_001
_KEPT = 3
_SECONDS = 900


async def erasure(run: Run) -> None:
    operator = await run.operator()
    agent = await operator.agent(role="admin")
    abouts = ["u-a"] * _ERASED + ["u-b"] * _KEPT
    await agent.remember_many([{"content": f"Fact {n}.", "about": about} for n, about in enumerate(abouts)])
    await operator.indexed()
    began = time.perf_counter()
    started = await agent.call("erase_memories", about="u-a", confirm=True)
    run.figures.add(f"Erasing {_ERASED:,} memories: until hidden", time.perf_counter() - began, "s")
    for _ in range(_SECONDS):
        await asyncio.sleep(1)
        if receipt := (await agent.call("get_erasure", erasure_id=started["erasure_id"]))["receipt"]:
            break
    else:
        raise TimeoutError(f"No receipt within {_SECONDS} s.")
    run.figures.add("until the receipt", time.perf_counter() - began, "s")
    run.figures.add("Memories on the receipt", receipt["memories"], target=f"{_ERASED:,}")
    left = await agent.call("list_memories", include_past=True)
    run.figures.add("Memories left", len(left["memories"]), target=str(_KEPT))
    run.figures.add("Problems in the audit", (await agent.call("verify_audit"))["problem_count"], target="0")
