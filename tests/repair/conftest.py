"""One installation is filled and backed up under load. The backup is restored into another, which is repaired."""

import pytest

from tests.support.commands import fleetmem
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import Installation
from tests.support.past import live_and_back_up


@pytest.fixture(scope="package")
def embeddings():
    with FakeEmbeddings() as fake:
        yield fake


@pytest.fixture(scope="package")
def past(tmp_path_factory, embeddings):
    return live_and_back_up(tmp_path_factory.mktemp("past"), embeddings.environment)


@pytest.fixture(scope="package")
def restored(tmp_path_factory, embeddings, past):
    installation = Installation(tmp_path_factory.mktemp("restored") / "data", embeddings.environment)
    fleetmem(installation.environment(), "backup", "restore", past.archive)
    with installation:
        yield installation
