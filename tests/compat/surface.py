"""A version's public surface: what it serves, what is installed, and its generated files.

`make check` holds the generated files to the source.
"""

import json
import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.compat.commands import output_of
from tests.support import mcp_calls
from tests.support.agents import http
from tests.support.installation import inherited_environment
from tests.support.metrics import ports_of

_PAGES = ("/healthz", "/readyz", "/openapi.json", "/docs", "/console/sign-in")
_BOUNDS = {
    "from": "minimum",
    "above": "exclusiveMinimum",
    "up to": "maximum",
    "below": "exclusiveMaximum",
    "at least": "minLength",
}


def served(fleet):
    """Of a running installation."""
    operator = fleet.agent(role="operator")
    paths = http().get(f"{fleet.url}/openapi.json").json()["paths"]
    routes = {
        f"{method} {path}": route for path, methods in paths.items() for method, route in methods.items()
    }
    toolsets = set(re.findall(r"Toolset: `(\w+)`", json.dumps(routes)))
    subscription = operator.subscribe(topics=["mail"])["subscription"]
    with http().stream("GET", f"{fleet.url}/v1/wakeups/{subscription}", headers=operator.headers) as stream:
        pages = {"/v1/wakeups": stream.status_code}
    templates = mcp_calls.result_of(mcp_calls.send(operator, "resources/templates/list"))["resourceTemplates"]
    resources = mcp_calls.result_of(mcp_calls.send(operator, "resources/list"))["resources"]
    return {
        "routes": routes,
        "pages": pages | {path: http().get(fleet.url + path).status_code for path in _PAGES},
        "tools": {
            path: mcp_calls.tools(operator, path)
            for path in ("/mcp", *(f"/mcp?toolsets={each}" for each in toolsets))
        },
        "resources": [each["uriTemplate"] for each in templates] + [each["uri"] for each in resources],
        "metrics": _metrics(fleet),
    }


def declared(version):
    script = Path(__file__).with_name("describe.py")
    contracts = version.source / "contracts"
    return {
        **json.loads(output_of([version.python, "-I", script], inherited_environment())),
        "settings": _settings((version.source / "docs" / "settings.md").read_text()),
        "events": _events(contracts / "json-schema" / "events"),
        "channels": json.loads((contracts / "asyncapi.json").read_text())["channels"],
    }


def _metrics(fleet):
    """The labels of each, which are known only once it has a sample."""
    labels = {}
    for port in ports_of(fleet):
        for family in text_string_to_metric_families(http().get(f"http://127.0.0.1:{port}/metrics").text):
            if family.name.startswith("fleetmem_"):
                found = labels.setdefault(f"{family.type} {family.name}", set())
                found.update(label for sample in family.samples for label in sample.labels)
    return labels


def _events(folder):
    """The schema of each type."""
    schemas = {}
    for file in folder.glob("*.json"):
        schema = json.loads(file.read_text())
        for option in schema.get("anyOf", [schema]):
            schemas |= dict.fromkeys(
                option["properties"]["type"]["enum"], option | {"$defs": schema["$defs"]}
            )
    return schemas


def _settings(page):
    """The reference page's tables, as one JSON Schema."""
    fields, required = {}, []
    for name, kind, default in re.findall(r"^\| `(\w+)` \| (.*?) \| (.*?) \|", page, re.MULTILINE):
        words, _, limits = kind.partition(" (")
        field = {"enum": re.findall(r"`(.*?)`", words)} if "`" in words else {"format": words}
        for word, number in re.findall(rf"({'|'.join(_BOUNDS)}) (-?\d[\d,.]*)", limits):
            field[_BOUNDS[word]] = float(number.replace(",", ""))
        if pattern := re.search(r"`(.*)`", limits):
            field["pattern"] = pattern[1]
        if default == "required":
            required.append(name)
        else:
            field["default"] = default.strip("`")
        fields[name] = field
    return {"properties": fields, "required": required}
