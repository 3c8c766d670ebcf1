"""Wires the audit service."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fleetmem_audit.chains import Chains
from fleetmem_audit.checkpoint_folder import CheckpointFolder
from fleetmem_audit.domain import entries
from fleetmem_audit.handlers import Auditor
from fleetmem_audit.notary import Notary
from fleetmem_audit.receipts import get_erasure
from fleetmem_audit.recording import Recording
from fleetmem_audit.settings import AuditSettings
from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.operations.erasure import GET_ERASURE
from fleetmem_runtime.operations import Handler, serving
from fleetmem_runtime.runtime import Runtime, in_background
from fleetmem_runtime.settings import load
from fleetmem_store.jetstream import JetStreamRecords
from fleetmem_store.port import Pace

logger = logging.getLogger(__name__)

_LAST_CHECKPOINT_SECONDS = 5


@asynccontextmanager
async def serve(runtime: Runtime) -> AsyncIterator[None]:
    settings = load(AuditSettings)
    notary = _notary(runtime, settings)
    # An erasure waits for LOG to be chained. Only the audit's own reads wait for ACCESS, and they hurry it.
    log = Recording(runtime.store.all_tenants, Pace(0.2))
    access = Recording(JetStreamRecords(runtime.client, subjects.ACCESS), Pace(1))
    chains = Chains(Stream(runtime.client, subjects.AUDIT))
    # A crash leaves records that no checkpoint covers.
    chains.unsigned.update(await chains.tenants())
    receipts = Handler(GET_ERASURE, partial(get_erasure, runtime.store, notary))
    async with (
        in_background(
            log.run(lambda *message: [entries.of_event(*message)], chains, runtime.tracing),
            access.run(entries.of_calls, chains, runtime.tracing),
            notary.run(chains, settings.audit_checkpoint_seconds),
        ),
        serving(runtime, [*Auditor(chains, notary, log, access).handlers(), receipts]),
    ):
        yield
    try:
        async with asyncio.timeout(_LAST_CHECKPOINT_SECONDS if runtime.client.is_connected else 0):
            await notary.sign_grown(chains)
    except TimeoutError:
        logger.warning("Stopped before the last checkpoints were made")


def _notary(runtime: Runtime, settings: AuditSettings) -> Notary:
    given = settings.audit_signing_key
    seed = given.get_secret_value() if given else runtime.hasher("audit signing key", length=64)
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
    root = settings.audit_checkpoint_dir or runtime.settings.data / "checkpoints"
    # A folder for each key, so that a new key does not make the old checkpoints look forged.
    return Notary(key, CheckpointFolder(root / key.public_key().public_bytes_raw().hex()[:16]))
