"""Stands in for a Qdrant server, in tests only: `qdrant_stand_in PORT FOLDER FAULTS [SPECIFICATION]`.

It answers from qdrant-client's local mode, and checks each request and each reply against Qdrant's OpenAPI
specification. It shows that we speak the protocol. It shows nothing of the server's speed or clustering.
"""

import json
import os
import re
import sys
import warnings
from functools import cache
from pathlib import Path

import jsonschema_rs
from aiohttp import web
from pydantic_core import to_jsonable_python
from qdrant_client import models
from qdrant_client.local.qdrant_local import QdrantLocal

_COLLECTION = "/collections/{collection_name}"


class Specification:
    def __init__(self, path):
        self._document = json.loads(Path(path).read_text())
        self._validator = cache(self._compile)

    def request_faults(self, method, route, query, body):
        operation = self._document["paths"][route][method]
        known = {parameter["name"] for parameter in operation.get("parameters", ())}
        faults = [f"unknown parameter {name}" for name in query if name not in known]
        return faults + (self._faults(method, route, "requestBody", body) if body is not None else [])

    def reply_faults(self, method, route, reply):
        return self._faults(method, route, "responses", reply)

    def _faults(self, method, route, part, value):
        return [error.message[-300:] for error in self._validator(method, route, part).iter_errors(value)]

    def _compile(self, method, route, part):
        described = self._document["paths"][route][method][part]
        schema = described.get("200", described)["content"]["application/json"]["schema"]
        whole = {"allOf": [schema], "components": self._document["components"]}
        return jsonschema_rs.Draft7Validator(
            _json_schema(whole, part == "requestBody"), validate_formats=False
        )


def _json_schema(node, closed):
    """From OpenAPI 3.0's dialect. The server ignores a field that it does not know; `closed` refuses it."""
    if isinstance(node, list):
        return [_json_schema(item, closed) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {name: _json_schema(value, closed) for name, value in node.items()}
    if closed and schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    if schema.pop("nullable", None) is True:
        return {"anyOf": [{"type": "null"}, schema]} if schema else {"type": "null"} if closed else {}
    return schema


def _operations(local):
    """By method and route: the body's model, and what answers it."""

    def create(name, body):
        return local.create_collection(name, vectors_config=body.vectors, metadata=body.metadata)

    def query(name, body):
        chosen = {"using": body.using, "limit": body.limit, "with_payload": body.with_payload}
        return local.query_points(name, body.query, query_filter=body.filter, **chosen)

    def retrieve(name, body):
        return local.retrieve(name, body.ids, with_payload=body.with_payload, with_vectors=body.with_vector)

    return {
        ("get", "/collections"): (None, lambda *_: local.get_collections()),
        ("get", _COLLECTION): (None, lambda name, _: local.get_collection(name)),
        ("put", _COLLECTION): (models.CreateCollection, create),
        ("delete", _COLLECTION): (None, lambda name, _: local.delete_collection(name)),
        ("put", f"{_COLLECTION}/index"): (
            models.CreateFieldIndex,
            lambda name, body: local.create_payload_index(name, body.field_name, body.field_schema),
        ),
        ("post", f"{_COLLECTION}/points"): (models.PointRequest, retrieve),
        ("post", f"{_COLLECTION}/points/batch"): (
            models.UpdateOperations,
            lambda name, body: local.batch_update_points(name, body.operations),
        ),
        ("post", f"{_COLLECTION}/points/query"): (models.QueryRequest, query),
    }


def _error(status, text):
    return web.json_response({"status": {"error": text}, "time": 0.0}, status=status)


def application(folder, faults, specification=None):
    local = QdrantLocal(folder)
    writing, reading = (os.environ[f"QDRANT__SERVICE__{name}"] for name in ("API_KEY", "READ_ONLY_API_KEY"))
    specification = specification and Specification(specification)

    def fault(request, found):
        with open(faults, "a") as file:
            print(request.method, request.path, *found, file=file)
        return _error(400, f"Not as specified: {found}")

    def handler(method, route, model, answer):
        async def handle(request):
            if (key := request.headers.get("api-key")) not in (writing, reading):
                return web.Response(status=401, text="Invalid API key or JWT")
            if key == reading and method != "get" and not route.endswith(("/points", "/query")):
                return _error(403, "Forbidden: Global manage access is required")
            name, body = request.match_info.get("collection_name"), await request.json() if model else None
            if specification and (found := specification.request_faults(method, route, request.query, body)):
                return fault(request, found)
            try:
                result = answer(name, model and model.model_validate(body))
            except ValueError as error:
                if re.fullmatch(r"Collection \S+ not found", str(error)):
                    return _error(404, f"Not found: Collection `{name}` doesn't exist!")
                if re.fullmatch(r"Collection \S+ already exists", str(error)):
                    return _error(409, f"Wrong input: Collection `{name}` already exists!")
                return fault(request, [str(error)])
            reply = {"result": to_jsonable_python(result, exclude_none=True), "status": "ok", "time": 0.0}
            if specification and (found := specification.reply_faults(method, route, reply)):
                return fault(request, found)
            return web.json_response(reply)

        return handle

    app = web.Application(client_max_size=32 * 2**20)
    for (method, route), (model, answer) in _operations(local).items():
        app.router.add_route(method, route, handler(method, route, model, answer))
    return app


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Local mode says that it has no payload indexes.
    web.run_app(application(*sys.argv[2:]), host="127.0.0.1", port=int(sys.argv[1]), access_log=None)
