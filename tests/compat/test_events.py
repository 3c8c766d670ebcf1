"""Every type of event that a release writes is read with no loss. The samples are those in its backup."""

import json
import zipfile

import pytest

from fleetmem_contracts.events.envelope import Event
from fleetmem_contracts.schemas.events import aggregates
from tests.compat.differences import lost_values


@pytest.fixture(scope="module")
def samples(stored):
    events = []
    with zipfile.ZipFile(stored.folder / "backup.zip") as backup, backup.open("LOG") as log:
        while line := log.readline():
            events.append(json.loads(log.read(int(line.split()[2]) + 1)))
    return events


def rewritten(event):
    """Decoded by the working tree, and encoded again."""
    [state] = [each for each in aggregates() if event["type"] in map(each.event_type, each.verbs)]
    return Event[state].model_validate_json(json.dumps(event)).model_dump(mode="json")


def test_every_type_has_a_sample(old, samples):
    assert {event["type"] for event in samples} == set(old["events"]), "Add a step to scenario.py."


def test_every_event_is_decoded_with_no_loss(samples):
    assert [loss for each in samples for loss in lost_values(each, rewritten(each), each["type"])] == []
