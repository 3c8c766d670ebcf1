"""Decisions on mail: where a message goes, and what its reader has marked."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.mail import Postmark, Runs
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.operations.mail import SendMail
from fleetmem_contracts.operations.writing import Remember

MAX_RUNS = 2_000


def check_address(given: SendMail) -> None:
    if sum(each is not None for each in (given.to, given.room, given.reply_to)) != 1:
        raise FleetmemError("invalid", "Say where it goes: one of to, room and reply_to.")


def reply_address(original: Memory, caller: Caller) -> tuple[str | None, str | None]:
    """The room, or else the other party."""
    if original.is_forgotten:
        raise FleetmemError("conflict", "reply_to: that message was forgotten. Send a new one.")
    if original.space.annex and (parties := original.space.annex.parties):
        return None, parties[1] if parties[0] == caller.principal else parties[0]
    return original.space.name, None


def message(given: SendMail, thread: str) -> Remember:
    postmark = Postmark(thread=thread, reply_to=given.reply_to, priority=given.priority, wake=given.wake)
    return Remember.model_construct(
        set(),
        content=given.content,
        kind="message",
        about=given.about,
        tags=postmark.tags,
        metadata={"subject": given.subject, **postmark.model_dump()},
    )


def with_runs(runs: Runs, more: Collection[tuple[int, int]]) -> Runs:
    joined: list[tuple[int, int]] = []
    for first, last in sorted((*runs, *more)):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return tuple(joined)


def without_runs(runs: Runs, less: Collection[tuple[int, int]]) -> Runs:
    for start, end in less:
        parts = (((first, min(last, start - 1)), (max(first, end + 1), last)) for first, last in runs)
        runs = tuple((first, last) for both in parts for first, last in both if first <= last)
    return runs


def gaps_beside(runs: Runs, marked: Collection[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Those between runs that touch what was just marked. One that holds no message can be closed."""
    starts, ends = {first for first, _ in marked}, {last for _, last in marked}
    for (_, end), (start, _) in pairwise(runs):
        if end in ends or start in starts:
            yield end + 1, start - 1


def check_size(runs: Runs) -> None:
    if len(runs) > MAX_RUNS:
        raise FleetmemError(
            "too_large",
            f"Marked and unmarked messages alternate past the limit of {MAX_RUNS:,} times. Use through.",
        )
