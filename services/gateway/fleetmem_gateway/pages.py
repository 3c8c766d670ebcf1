"""`/openapi.json`, and `/docs`: one page that loads nothing and runs no script."""

import asyncio
import base64
import hashlib
from functools import cache
from html import escape
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations import registry
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.schemas.openapi import CALLING, openapi
from fleetmem_contracts.schemas.reference import Table, facts, tables

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1rem }
section { margin-top: 3rem; overflow-x: auto }
table { border-collapse: collapse; width: 100%; margin: 1rem 0 }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #8885 }
code { font-size: .9em }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; frame-ancestors 'none'"


class Pages:
    """Each is made when it is first asked for, which takes half a second off every start."""

    def __init__(self, limits: Limits, public_url: str | None) -> None:
        self._openapi = cache(lambda: to_json(openapi(limits, public_url)))
        self._docs = cache(lambda: _page(limits))

    async def openapi(self, _: Request) -> Response:
        return Response(await asyncio.to_thread(self._openapi), media_type="application/json")

    async def docs(self, _: Request) -> Response:
        return HTMLResponse(await asyncio.to_thread(self._docs), headers={"Content-Security-Policy": _POLICY})


def _page(limits: Limits) -> str:
    links = "".join(f'<a href="#{name}">{name}</a>' for name in registry())
    sections = "".join(_section(operation, limits) for operation in registry().values())
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>fleetmem operations</title><style>{_STYLE}</style><h1>fleetmem operations</h1>"
        f'<p>{_inline(CALLING)} For programs: <a href="openapi.json">openapi.json</a>.</p>'
        f"<nav>{links}</nav><main>{sections}</main></html>"
    )


def _section(operation: Operation[Any, Any], limits: Limits) -> str:
    return (
        f'<section id="{operation.name}"><h2>{operation.name}</h2><p>{_inline(operation.description)}</p>'
        f"<p>{_inline(facts(operation))}</p>{''.join(map(_table, tables(operation, limits)))}</section>"
    )


def _table(table: Table) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in table.headings)
    rows = "".join(f"<tr>{''.join(f'<td>{_inline(cell)}</td>' for cell in row)}</tr>" for row in table.rows)
    return f"<table><tr>{head}</tr>{rows}</table>"


def _inline(text: str) -> str:
    """Text in which backquotes mark code."""
    parts = escape(text).split("`")
    return "".join(f"<code>{part}</code>" if place % 2 else part for place, part in enumerate(parts))
