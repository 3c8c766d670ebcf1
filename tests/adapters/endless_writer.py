"""A process to kill: it writes step after step, and prints how many it has finished."""

import asyncio
import sys
from pathlib import Path

from fleetmem_index.ports import Removal
from fleetmem_index.settings import IndexSettings
from tests.adapters import suite

KINDS = {"lexical": suite.TestLexicalIndex(), "vector": suite.TestVectorIndex()}


def touched_by(step):
    return [(step * 7 + n) % 900 for n in range(20)]


def expected_after(steps):
    last = {f"m{n}": step for step in range(steps) for n in touched_by(step)}
    return {id_: step for id_, step in last.items() if step % 4 != 3}


async def main(kind, data, start, writes="mixed"):
    port = KINDS[kind]
    index = await port.create(port.connect(IndexSettings.model_construct(), Path(data)), "g1")
    for step in range(int(start), int(start) + 2000):
        if writes == "new":
            await port.put(index, suite.entry(step))
        elif step % 4 == 3:
            await index.remove([Removal(f"m{n}", step) for n in touched_by(step)])
        else:
            await port.put(index, *(suite.entry(n, step) for n in touched_by(step)))
        print(step + 1, flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
