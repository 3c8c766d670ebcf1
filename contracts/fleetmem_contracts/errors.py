"""The one error type, with codes grouped by what the caller should do."""

from typing import Literal

from pydantic import BaseModel

Code = Literal[
    # Fix the request.
    "invalid",
    "confirm_required",
    "too_large",
    "not_found",
    "rejected_value",
    # Get another key.
    "unauthenticated",
    "forbidden",
    # Read again, then decide.
    "conflict",
    # Back off, then retry.
    "rate_limited",
    "unavailable",
]

HTTP_STATUS: dict[Code, int] = {
    "invalid": 422,
    "confirm_required": 422,
    "too_large": 413,
    "not_found": 404,
    "rejected_value": 409,
    "unauthenticated": 401,
    "forbidden": 403,
    "conflict": 409,
    "rate_limited": 429,
    "unavailable": 503,
}


class Problem(BaseModel):
    """An error as data."""

    code: Code
    detail: str
    retry_after: float | None = None


class FleetmemError(Exception):
    """A refusal or an outage. `detail` says what to do next, and never repeats unscreened input."""

    def __init__(self, code: Code, detail: str, retry_after: float | None = None) -> None:
        super().__init__(code, detail, retry_after)
        self.code: Code = code
        self.detail = detail
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"

    @property
    def problem(self) -> Problem:
        return Problem(code=self.code, detail=self.detail, retry_after=self.retry_after)

    @classmethod
    def from_problem(cls, problem: Problem) -> "FleetmemError":
        return cls(problem.code, problem.detail, problem.retry_after)
