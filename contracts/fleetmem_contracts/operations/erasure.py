"""Operations that destroy memories."""

from typing import Literal

from pydantic import Field

from fleetmem_contracts.audit.receipts import Receipt
from fleetmem_contracts.fields import Confirm, Identifier, Name, SpaceName, Token
from fleetmem_contracts.operations.base import Arguments, Operation, Result


class EraseMemories(Arguments):
    id: Token | None = Field(None, description="One memory.")
    about: Name | None = Field(None, description="All about this. Without `space`, in the whole tenant.")
    space: SpaceName | None = Field(None, description="All in this space, or with `about`, those in it.")
    owner: Identifier | None = Field(None, description="For a reviewer: whose private space `space` is.")
    tenant: Identifier | None = Field(None, description="For an admin, alone: every memory of this tenant.")
    dry_run: bool = Field(False, description="Only count.")
    confirm: Confirm = False


class ErasureStarted(Result):
    erasure_id: str | None = Field(description="For get_erasure. Null in a dry run.")
    memories: int = Field(description="How many match. Unless this is a dry run, they are hidden by now.")
    derived: int = Field(description="How many more were derived from those.")


class GetErasure(Arguments):
    erasure_id: Token
    tenant: Identifier | None = Field(None, description="Default: yours. Only an operator names another.")


class ErasureProgress(Result):
    erasure_id: str
    status: Literal["erasing", "erased"]
    stage: Literal["hiding", "deleting", "indexes", "done"]
    memories: int
    derived: int
    deleted: int = Field(description="Of both, how many have left the log.")
    receipt: Receipt | None = Field(description="Once they have left every live store.")
    public_key: str = Field(description="Verifies the receipt. Ed25519, in hex.")


ERASE_MEMORIES = Operation(
    "erase_memories",
    "Destroy memories for good, with all derived from them: by id, by about, by space or a whole tenant. "
    "A writer erases only its own. Try dry_run first.",
    EraseMemories,
    ErasureStarted,
    service="ingest",
    role="writer",
    toolset="governance",
    effect="destroys",
    idempotent=False,
    seconds=900,
)
GET_ERASURE = Operation(
    "get_erasure",
    "An erasure's progress and, at the end, its signed receipt.",
    GetErasure,
    ErasureProgress,
    service="audit",
    role="writer",
    toolset="governance",
    effect="reads",
)
