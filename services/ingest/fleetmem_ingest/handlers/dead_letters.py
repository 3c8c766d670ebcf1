"""Listing, replaying and dropping dead letters, whichever service wrote them."""

import json
from contextlib import aclosing
from functools import partial
from typing import Any

from fleetmem_bus import rpc
from fleetmem_contracts.dead_letters import DeadLetter
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import check_confirmed
from fleetmem_contracts.hooks import HookHit
from fleetmem_contracts.messages import Nothing
from fleetmem_contracts.operations.dead_letters import (
    DROP_DEAD_LETTERS,
    LIST_DEAD_LETTERS,
    REPLAY_DEAD_LETTER,
    DeadLetterPage,
    DropDeadLetters,
    Dropped,
    ListDeadLetters,
    ListedLetter,
    ReplayDeadLetter,
    Replayed,
)
from fleetmem_runtime.hooks import current_hook_session
from fleetmem_runtime.operations import Handler, Request
from fleetmem_runtime.runtime import Runtime
from fleetmem_store.dead_letters import REPLAY, DeadLetters

_SHOWN_CHARACTERS = 4_000


def handlers(runtime: Runtime) -> list[Handler[Any, Any]]:
    letters = runtime.store.dead_letters
    return [
        Handler(LIST_DEAD_LETTERS, partial(list_dead_letters, letters)),
        Handler(REPLAY_DEAD_LETTER, partial(replay_dead_letter, runtime, letters)),
        Handler(DROP_DEAD_LETTERS, partial(drop_dead_letters, letters)),
    ]


async def list_dead_letters(letters: DeadLetters, request: Request[ListDeadLetters]) -> DeadLetterPage:
    page: list[ListedLetter] = []
    hits: list[HookHit] = []
    next_after = None
    async with aclosing(letters.of(request.caller.tenant, request.arguments.after)) as found:
        async for letter_id, letter in found:
            if len(page) == request.arguments.limit:
                next_after = page[-1].id
                break
            page.append(_listed(letter_id, letter))
            if page[-1].text is not None:
                hits.append(_hit(page[-1], letter))
    if hooks := current_hook_session():
        verdicts = await hooks.verdicts(hits, None)
        for listed in page:
            verdict = verdicts.get(str(listed.id))
            if verdict is None or verdict.verdict != "kept":
                listed.text = verdict.content if verdict and verdict.verdict == "redacted" else None
    return DeadLetterPage(dead_letters=page, next_after=next_after)


def _listed(letter_id: int, letter: DeadLetter) -> ListedLetter:
    payload = letter.payload
    text = payload if payload is None or isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
    return ListedLetter(
        id=letter_id,
        service=letter.service,
        principal=letter.principal,
        time=letter.time,
        reason=letter.reason,
        text=text and text[:_SHOWN_CHARACTERS],
        truncated=len(text or "") > _SHOWN_CHARACTERS,
        replayable=isinstance(payload, dict),
    )


def _hit(listed: ListedLetter, letter: DeadLetter) -> HookHit:
    return HookHit(
        id=str(listed.id),
        content=listed.text or "",
        origin="published",
        trust="rejected",
        author=letter.principal,
        space=letter.space or "",
        kind="dead_letter",
    )


async def replay_dead_letter(
    runtime: Runtime, letters: DeadLetters, request: Request[ReplayDeadLetter]
) -> Replayed:
    letter_id = request.arguments.id
    letter = await letters.get(request.caller.tenant, letter_id)
    if letter is None:
        raise FleetmemError("not_found", "No dead letter of your tenant has that id. See list_dead_letters.")
    if not isinstance(letter.payload, dict):
        raise FleetmemError("invalid", "That letter holds nothing that can be handled again. Drop it.")
    await rpc.ask(runtime.client, letter.service, REPLAY, letter, Nothing, REPLAY_DEAD_LETTER.seconds)
    await letters.drop(letter_id)
    return Replayed(id=letter_id)


async def drop_dead_letters(letters: DeadLetters, request: Request[DropDeadLetters]) -> Dropped:
    tenant, given = request.caller.tenant, request.arguments
    if bool(given.ids) == given.all:
        raise FleetmemError("invalid", "ids: give either ids or all: true.")
    check_confirmed(given.confirm)
    if given.all:
        return Dropped(dropped=await letters.erase(tenant))
    own = [letter_id for letter_id in set(given.ids) if await letters.get(tenant, letter_id)]
    for letter_id in own:
        await letters.drop(letter_id)
    return Dropped(dropped=len(own))
