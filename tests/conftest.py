from contextlib import ExitStack

import pytest

from tests.support.installation import Installation


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """Shared by all tests, and may be a cluster: use only url, agent, admin_key, nats, output and data."""
    with Installation(tmp_path_factory.mktemp("fleet") / "data") as installation:
        yield installation


@pytest.fixture
def agent(fleet):
    """A writer, alone in a fresh tenant."""
    return fleet.agent()


@pytest.fixture
def start_fleet(tmp_path_factory):
    """`start_fleet(env=...)` starts an installation that the test may stop, kill and start again."""
    with ExitStack() as stack:
        yield lambda env=None: stack.enter_context(
            Installation(tmp_path_factory.mktemp("private") / "data", env)
        )
