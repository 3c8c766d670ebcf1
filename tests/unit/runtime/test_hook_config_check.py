import asyncio
from types import SimpleNamespace

import nats.errors
import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import Hooked
from fleetmem_runtime.hooks import HookConfigCheck


class FakeBus:
    """Answers as the redaction service. With None, that is not running."""

    is_connected = True
    max_payload = 2**20

    def __init__(self, installed):
        self.installed = installed

    async def request(self, *_, **__):
        if self.installed is None:
            raise nats.errors.NoRespondersError
        return SimpleNamespace(headers=None, data=Hooked(installed=self.installed).model_dump_json())


@pytest.mark.parametrize(("installed", "cause"), [(True, "FLEETMEM_HOOKS"), (None, "not running")])
def test_a_service_without_hooks_serves_no_text_until_redaction_says_that_it_has_none(installed, cause):
    bus = FakeBus(installed)
    agreement = HookConfigCheck(bus)
    with pytest.raises(FleetmemError, match=cause):
        asyncio.run(agreement.check())
    bus.installed = False
    asyncio.run(agreement.check())
