import pytest

from tests.support.files import Mover


@pytest.fixture
def mover(agent, tmp_path):
    return Mover(agent, tmp_path)
