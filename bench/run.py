"""What the parts of one benchmark run share."""

import os
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.agents import Operator, connected
from bench.conversations import Conversation
from bench.figures import Figures
from tests.support.installation import Installation


@dataclass(frozen=True)
class Started:
    operator: Operator
    installation: Installation
    seconds: float
    """From the command until it was ready."""

    def megabytes(self) -> float:
        """Resident, in all its processes."""
        return float(sum(process.memory_info().rss for process in self.installation.processes()) / 1e6)


@dataclass(frozen=True)
class Run:
    figures: Figures
    sets: Mapping[str, Sequence[Conversation]]
    folder: Path
    """For the data of the installations that it starts."""
    target: tuple[str, str] | None
    """The URL and operator key of a running installation to measure instead."""
    mem0: Path | None
    """A Python that has mem0."""

    @property
    def conversations(self) -> list[Conversation]:
        return [conversation for each in self.sets.values() for conversation in each]

    @asynccontextmanager
    async def start(self, name: str, **settings: str) -> AsyncIterator[Started]:
        """A `fleetmem up` of its own. The same name gives the same data. Embedding settings are passed on."""
        chosen = {key: value for key, value in os.environ.items() if key.startswith("FLEETMEM_EMBEDDING_")}
        began = time.perf_counter()
        with Installation(self.folder / name, chosen | settings) as installation:
            seconds = time.perf_counter() - began
            async with connected(installation.url, installation.admin_key) as operator:
                yield Started(operator, installation, seconds)

    @asynccontextmanager
    async def operator(self, name: str) -> AsyncIterator[Operator]:
        """Of the target, if there is one."""
        if self.target:
            async with connected(*self.target) as operator:
                yield operator
        else:
            async with self.start(name) as started:
                yield started.operator
