"""The two extractors: rules, or a model."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from fleetmem_contracts.operations.reading import MemoryView
from fleetmem_extraction.domain import prompts, replies
from fleetmem_extraction.domain.findings import Findings
from fleetmem_extraction.domain.rules import by_rules
from fleetmem_extraction.domain.windows import Window
from fleetmem_extraction.endpoint import ChatEndpoint

Compared = Sequence[tuple[str, Sequence[MemoryView]]]
"""Each fact's text, with the memories that resemble it."""


class Extractor(Protocol):
    """Both methods may raise `ModelFailed`."""

    async def findings(self, window: Window) -> Findings: ...

    async def contradictions(self, facts: Compared) -> set[tuple[int, str]]:
        """Each a fact's index and a memory's id."""


class Rules:
    async def findings(self, window: Window) -> Findings:
        return await asyncio.to_thread(by_rules, window)

    async def contradictions(self, facts: Compared) -> set[tuple[int, str]]:
        return set()


class Model:
    """Stored memories are shown only in a second call, which yields ids. So their text enters no new fact."""

    def __init__(self, endpoint: ChatEndpoint, guidance: str) -> None:
        self._endpoint = endpoint
        self._guidance = guidance

    async def findings(self, window: Window) -> Findings:
        reply = await self._endpoint.ask(prompts.for_facts(self._guidance, window))
        return await asyncio.to_thread(replies.read_findings, reply)

    async def contradictions(self, facts: Compared) -> set[tuple[int, str]]:
        if not any(memories for _, memories in facts):
            return set()
        return replies.read_contradictions(await self._endpoint.ask(prompts.for_contradictions(facts)))
