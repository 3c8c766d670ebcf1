"""Who is calling, from a key or an issuer's token."""

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.credentials import Credential
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.keys import Key
from fleetmem_gateway.tokens import Tokens
from fleetmem_store.keys import works
from fleetmem_store.store import Store


async def identify(
    store: Store, tokens: Tokens | None, authorization: str
) -> tuple[Caller, bool, int | None]:
    """Whose key it is, whether it still works, and the new barrier at which that was read."""
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() == "bearer" and (credential := Credential.parse(token.strip())):
        tenant, log = credential.tenant, store.log_for(credential.tenant)
        stored = await log.last(Key, Key.subject(tenant, credential.key_id))
        if stored and stored.state.accepts(credential):
            caller = stored.state.caller(tenant, credential)
            return caller, await works(log, stored.state), await log.barrier()
    elif scheme.lower() == "bearer" and tokens:
        return await tokens.caller(token.strip()), True, None
    raise FleetmemError("unauthenticated", "Send a valid key, as `Authorization: Bearer <key>`.")
