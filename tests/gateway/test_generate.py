import json

import jsonschema
import pytest

from fleetmem_bus.scan import scan
from fleetmem_bus.streams import Stream
from tools.generate import drift, generated


@pytest.fixture(scope="module")
def files():
    return generated()


def test_an_edited_a_missing_and_a_leftover_file_are_drift(tmp_path):
    wanted = {"contracts/same.json": "1", "contracts/edited.json": "2", "docs/missing.md": "3"}
    (tmp_path / "contracts/json-schema").mkdir(parents=True)
    for name in ("same.json", "edited.json", "json-schema/leftover.json"):
        (tmp_path / "contracts" / name).write_text("1")
    assert drift(tmp_path, wanted) == [
        "contracts/edited.json",
        "contracts/json-schema/leftover.json",
        "docs/missing.md",
    ]


def test_the_environment_changes_nothing(files, monkeypatch):
    monkeypatch.setenv("FLEETMEM_MAX_TAGS", "3")
    assert generated() == files


async def test_real_events_match_their_published_schemas(files, fleet, agent):
    stored = agent.remember(content="Described by a schema.", metadata={"a": [1]})
    agent.revise(id=stored["id"], content="Still described.")
    async with fleet.nats() as client:
        events = scan(Stream(client, "LOG"), f"fleetmem.log.*.{agent.tenant}.>")
        found = [json.loads(event.data) async for event in events]
    names = [event["type"].split(".")[1] for event in found]
    assert {"key", "space", "memory"} <= set(names)
    for name, event in zip(names, found, strict=True):
        jsonschema.validate(event, json.loads(files[f"contracts/json-schema/events/{name}.v1.json"]))
