import pytest

from tests.support.publishing import line_of


@pytest.fixture
async def line(fleet, agent):
    async with line_of(fleet.nats(), agent) as opened:
        yield opened


@pytest.fixture
def admin(fleet, agent):
    return fleet.agent(agent.tenant, role="admin")
