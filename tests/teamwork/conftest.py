import pytest

from tests.support.agents import unique


@pytest.fixture
def join(fleet):
    """`join("ana")` is a principal of one fresh tenant, in `room:ops` unless it is given other rooms."""
    tenant = unique("tenant")
    return lambda name, role="writer", rooms=("ops",): fleet.agent(tenant, name, role, rooms=list(rooms))


@pytest.fixture
def ana(join):
    return join("ana")


@pytest.fixture
def bo(join):
    return join("bo")


@pytest.fixture
def outsider(join):
    return join("outsider", rooms=())
