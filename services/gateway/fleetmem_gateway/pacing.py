"""How many requests a second each principal and each tenant may make."""

import time

from cachetools import LRUCache

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.domain.rates import Rates
from fleetmem_runtime.settings import load
from fleetmem_store.quotas import QuotaSettings, allowance
from fleetmem_store.store import Store

_TENANTS_KEPT = 100_000


class Pacing:
    def __init__(self, store: Store, per_principal: float) -> None:
        self._store = store
        self._quotas = load(QuotaSettings)
        self._principals = Rates(per_principal)
        self._tenants: LRUCache[str, Rates] = LRUCache(_TENANTS_KEPT)

    async def read_quota(self, tenant: str, barrier: int | None) -> None:
        """For a token there is no barrier, and the read model's present copy will do."""
        quota = await allowance(self._store.log_for(tenant, barrier or 0), self._quotas)
        if (rates := self._tenants.get(tenant)) is None or rates.per_second != quota.requests_per_second:
            self._tenants[tenant] = Rates(quota.requests_per_second)

    def charge(self, caller: Caller) -> None:
        """One request, to the principal and to its tenant. No quota holds back an operator."""
        now, tenant = time.monotonic(), self._tenants.get(caller.tenant)
        if wait := self._principals.take((caller.tenant, caller.principal), now):
            rate = self._principals.per_second
            cause = (
                f"You are past the limit of {rate:,g} requests a second (FLEETMEM_MAX_REQUESTS_PER_SECOND)."
            )
        elif tenant is not None and not caller.has("operator") and (wait := tenant.take(None, now)):
            cause = f"Your tenant is past its quota of {tenant.per_second:,g} requests a second."
        else:
            return
        raise FleetmemError(
            "rate_limited", f"{cause} Nothing was done: wait, then call again.", max(round(wait, 3), 0.001)
        )
