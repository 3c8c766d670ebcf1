import pytest

from tests.support.collector import FakeCollector
from tests.support.fake_hook import FakeHook
from tests.support.installation import Installation


@pytest.fixture
def admin(fleet):
    return fleet.agent(role="admin")


@pytest.fixture(scope="package")
def hook():
    with FakeHook() as fake:
        yield fake


@pytest.fixture(scope="package")
def collector():
    with FakeCollector() as fake:
        yield fake


@pytest.fixture(scope="package")
def watched(tmp_path_factory, hook, collector):
    """An installation with a hook, that exports its spans and logs all it can."""
    env = {
        **hook.environment,
        **collector.environment,
        "FLEETMEM_LOG_LEVEL": "debug",
        "FLEETMEM_HOOK_SECONDS": 20,
        "FLEETMEM_LAG_SECONDS": 15,
        "FLEETMEM_STAGE_SECONDS": 15,
    }
    with Installation(tmp_path_factory.mktemp("watched") / "data", env) as installation:
        yield installation
