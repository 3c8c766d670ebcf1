"""Runs `mem0_baseline` beside the benchmark, and has it time blocks of calls."""

import asyncio
import json
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

DENSE, HYBRID = "mem0 dense", "mem0 hybrid"
_FORMS = {DENSE: "dense", HYBRID: "hybrid"}


@dataclass(frozen=True)
class Mem0:
    requests: asyncio.StreamWriter
    answers: asyncio.StreamReader

    async def add(self, texts: Sequence[str]) -> list[float]:
        return await self._times("add", texts)

    async def search(self, texts: Sequence[str]) -> list[float]:
        return await self._times("search", texts)

    async def _times(self, call: str, texts: Sequence[str]) -> list[float]:
        self.requests.write(json.dumps([call, texts]).encode() + b"\n")
        if not (line := await self.answers.readline()):
            raise ChildProcessError("mem0 has exited.")
        return list(json.loads(line))


@asynccontextmanager
async def mem0_forms(python: Path | None) -> AsyncIterator[dict[str, Mem0]]:
    """Those that can be run, by name, each with an empty store."""
    forms = {}
    async with AsyncExitStack() as stack:
        for name, form in _FORMS.items() if python else ():
            process = await asyncio.create_subprocess_exec(
                str(python), "-m", "bench.mem0_baseline", form, stdin=PIPE, stdout=PIPE
            )
            assert process.stdin
            assert process.stdout
            stack.push_async_callback(process.wait)
            stack.callback(process.stdin.close)
            if await process.stdout.readline():
                forms[name] = Mem0(process.stdin, process.stdout)
            else:
                print(f"{name} could not be run.")
        yield forms
