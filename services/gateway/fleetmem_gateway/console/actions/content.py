"""Actions on skills, on documents, and on all that is held about a subject or in a space."""

from typing import Any

from fleetmem_contracts.operations import documents, erasure, skills
from fleetmem_gateway.console import outcomes
from fleetmem_gateway.console.actions.base import REASON, Action, Input
from fleetmem_gateway.console.page_context import place


def _to_erasure(result: Any) -> str:
    return place("erasure", erasure_id=result.erasure_id)


ACTIONS = {
    "deprecate_skill": Action(
        skills.DEPRECATE_SKILL,
        "Deprecate this version",
        "Agents are advised against it, and can still read it.",
        "skills",
        "The version is deprecated.",
        ["name", "room", "version"],
    ),
    "revoke_skill": Action(
        skills.REVOKE_SKILL,
        "Revoke this version",
        "No agent is served it from now on.",
        "skills",
        "The version is revoked.",
        ["name", "room", "version"],
        [REASON],
        {"confirm": True},
    ),
    "put_document": Action(
        documents.PUT_DOCUMENT,
        "Put a document",
        "It is stored as passages that recall finds. One of the same name and subject is replaced.",
        "documents",
        outcomes.document_put,
        ["space"],
        [
            Input("name", "Name", required=True),
            Input("about", "About", hint="The one person or thing that it concerns, if any."),
            Input("format", "Format", choices=["markdown", "html", "text"]),
            Input("content", "Text", "document", required=True),
        ],
        then=lambda put: place("documents", space=put.space),
    ),
    "retract_document": Action(
        documents.FORGET_DOCUMENT,
        "Retract this document",
        "No agent is served it until it is put again.",
        "documents",
        outcomes.document_forgotten,
        ["name", "space", "about"],
        fixed={"confirm": True},
    ),
    "erase_document": Action(
        documents.FORGET_DOCUMENT,
        "Erase this document",
        "Every version is destroyed, with all that was derived from it. This cannot be undone.",
        "documents",
        outcomes.document_forgotten,
        ["name", "space", "about"],
        fixed={"mode": "erase", "confirm": True},
        then=_to_erasure,
    ),
    "erase_all": Action(
        erasure.ERASE_MEMORIES,
        "Erase all of this",
        "It is destroyed in every live store, with all that was derived from it. This cannot be undone.",
        "privacy",
        outcomes.erasing,
        ["about", "space", "owner", "expected_memories"],
        fixed={"confirm": True},
        then=_to_erasure,
    ),
}
