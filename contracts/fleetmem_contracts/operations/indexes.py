"""Operations on the indexes, which all tenants share."""

from typing import Annotated

from pydantic import Field

from fleetmem_contracts.fields import Unquoted
from fleetmem_contracts.operations.base import Arguments, Operation, Result
from fleetmem_contracts.operations.reading import Arm


class Reindex(Arguments):
    indexes: Annotated[list[Arm], Field(max_length=2), Unquoted] = Field(
        default=[], description="Omit for both."
    )


class IndexStatus(Arguments):
    pass


class IndexProgress(Result):
    index: Arm
    model: str | None = Field(description="The embedding model of the index that serves.")
    usable: bool = Field(description="False when it was built with another model than the configured one.")
    position: int = Field(description="The sequence of the log that it has reached.")
    rebuild_position: int | None = Field(description="The same for a rebuild. Null when there is none.")


class IndexReport(Result):
    log_position: int
    indexes: list[IndexProgress]


REINDEX = Operation(
    "reindex",
    "Rebuild indexes from the log, with the configured embedding model. The old ones serve meanwhile.",
    Reindex,
    IndexReport,
    service="indexing",
    role="operator",
    toolset="admin",
    effect="adds",
    seconds=60,
)
INDEX_STATUS = Operation(
    "index_status",
    "How far each index, and a rebuild of it, has come.",
    IndexStatus,
    IndexReport,
    service="indexing",
    role="operator",
    toolset="admin",
    effect="reads",
)
