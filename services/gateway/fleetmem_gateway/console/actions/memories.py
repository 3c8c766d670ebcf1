"""Actions on one memory, and the verdicts of a review."""

from collections.abc import Callable, Sequence
from typing import Any

from fleetmem_contracts.operations import overlaps, review, writing
from fleetmem_contracts.operations.base import Operation
from fleetmem_gateway.console import outcomes
from fleetmem_gateway.console.actions.base import REASON, Action, Input
from fleetmem_gateway.console.page_context import place


def _on_memory(
    operation: Operation[Any, Any],
    title: str,
    consequence: str,
    done: str | Callable[[Any], str],
    inputs: Sequence[Input] = (REASON,),
    **fixed: object,
) -> Action:
    def then(result: Any) -> str:
        return place("memory", id=result.id)

    return Action(operation, title, consequence, "memories", done, ["id"], inputs, fixed, then)


_TOLD = Input("reason", "Reason", hint="Told to any agent that writes it again.")
_NEW_TEXT = Input("content", "New text", "document", required=True)

ACTIONS = {
    "revise": _on_memory(
        writing.REVISE,
        "Revise this memory",
        "The new text becomes a memory of its own. This one stays as history, and what was derived from it is kept.",
        outcomes.revised,
        [
            _NEW_TEXT,
            Input("valid_from", "True from (UTC)", "time", hint="If left empty, from now."),
            REASON,
        ],
    ),
    "correct": _on_memory(
        overlaps.CORRECT,
        "Correct this memory",
        "Agents are served the new text in its place. This one stays as history, and the correction can be undone. "
        "What was derived from it does not change.",
        outcomes.corrected,
        [_NEW_TEXT, REASON],
    ),
    "undo": _on_memory(
        writing.RESTORE,
        "Undo the correction",
        "This text is served again. The correction is retracted, unless it also stands by itself.",
        outcomes.restored,
    ),
    "retract": _on_memory(
        writing.FORGET,
        "Retract this memory",
        "No agent is served it from now on, or what was derived from it in its space. It can be restored.",
        outcomes.retracted,
        mode="retract",
        confirm=True,
    ),
    "reject": _on_memory(
        writing.FORGET,
        "Reject this memory",
        "It is hidden, and its text is refused if it is written to this space again. A reviewer can undo that.",
        "Rejected.",
        [_TOLD],
        mode="reject",
        confirm=True,
    ),
    "review_reject": _on_memory(
        review.REVIEW,
        "Reject this memory",
        "It is hidden with all derived from it, and its text is refused in this space, until it is restored.",
        "Rejected.",
        [_TOLD, Input("whole_tenant", "Refuse and withhold this text in every space", "flag")],
        verdict="reject",
    ),
    "erase": _on_memory(
        writing.FORGET,
        "Erase this memory",
        "It is destroyed in every live store, with all that was derived from it. This cannot be undone.",
        outcomes.erased,
        [],
        mode="erase",
        confirm=True,
    ),
    "restore": _on_memory(
        writing.RESTORE,
        "Restore this memory",
        "Agents can be served it again, with what was derived from it. A rejection of its text is lifted.",
        outcomes.restored,
    ),
    "approve": _on_memory(
        review.REVIEW,
        "Approve this memory",
        "It becomes verified or, if it has sources, as trusted as the least trusted of them.",
        outcomes.approved,
        verdict="approve",
    ),
    "quarantine": _on_memory(
        review.REVIEW,
        "Quarantine this memory",
        "It is withheld from agents, with all that was derived from it, until a reviewer releases it.",
        outcomes.quarantined,
        verdict="quarantine",
    ),
    "release": _on_memory(
        review.REVIEW,
        "Release this memory",
        "Agents can be served it again, unless a source is withheld. It does not become verified.",
        outcomes.released,
        verdict="release",
    ),
    "decide": Action(
        overlaps.RESOLVE_OVERLAPS,
        "Judge this pair",
        "Nothing is deleted. If you may not decide it, your verdict is a proposal.",
        "overlaps",
        outcomes.decided,
        ["id", "verdict"],
        fixed={"if_unsettled": True},
        listed="verdicts",
    ),
    "quarantine_principal": Action(
        review.QUARANTINE_PRINCIPAL,
        "Quarantine a principal",
        "All that it has written since then is withheld, with all derived from that, until it is released.",
        "review",
        outcomes.held,
        inputs=[Input("principal", "Principal", required=True), Input("since", "Since (UTC)", "time", True)],
    ),
    "release_principal": Action(
        review.RELEASE_PRINCIPAL,
        "Release this principal",
        "What it wrote is served again. Memories that were quarantined one by one stay so.",
        "review",
        outcomes.freed,
        ["principal"],
    ),
}
