"""Errors as HTTP responses (RFC 9457)."""

import math
from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from fleetmem_contracts.errors import HTTP_STATUS, FleetmemError


def problem_headers(error: FleetmemError) -> dict[str, str]:
    return {} if error.retry_after is None else {"Retry-After": str(math.ceil(error.retry_after))}


def problem_response(error: FleetmemError, status: int | None = None, **members: object) -> Response:
    status = status or HTTP_STATUS[error.code]
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    return JSONResponse(
        body | error.problem.model_dump(exclude_none=True) | members,
        status,
        problem_headers(error),
        media_type="application/problem+json",
    )
