"""Signs checkpoints, and only of a chain that extends the last one signed."""

import asyncio
import logging
from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fleetmem_audit.chains import Chain, Chains
from fleetmem_audit.checkpoint_folder import CheckpointFolder, Held
from fleetmem_audit.domain import blocks
from fleetmem_audit.domain.entries import stamp
from fleetmem_contracts.audit.checkpoints import Checkpoint
from fleetmem_contracts.audit.receipts import Receipt
from fleetmem_contracts.audit.verifier import ChainVerifier
from fleetmem_contracts.errors import FleetmemError
from fleetmem_telemetry.metrics import Gauge

logger = logging.getLogger(__name__)

_UNSIGNED = Gauge("audit_unsigned_chains", "Chains that the last round of checkpoints could not sign.")


class Notary:
    def __init__(self, key: Ed25519PrivateKey, folder: CheckpointFolder) -> None:
        self._key = key
        self._folder = folder
        self.public_key = key.public_key()

    def vouch(self, receipt: Receipt) -> Receipt:
        return receipt.signed_by(self._key)

    async def held(self, tenant: str) -> Held:
        """Read these before the chain, or a replica may sign past what was read."""
        return await asyncio.to_thread(self._folder.read, tenant)

    async def sign(self, verified: ChainVerifier, held: Held) -> Checkpoint:
        time = stamp(datetime.now(UTC))
        checkpoint = Checkpoint.signed(self._key, verified.tenant, verified.number, verified.head, time)
        if checkpoint.records:
            await asyncio.to_thread(self._folder.write, checkpoint, held)
        return checkpoint

    async def checkpoint(self, chain: Chain) -> Checkpoint:
        """Checks the records since the checkpoints held, so its cost does not grow with the chain."""
        held = await self.held(chain.tenant)
        verifier = ChainVerifier(chain.tenant, self.public_key, held.checkpoints.values())
        oldest = min((checkpoint.records for checkpoint in held.checkpoints.values()), default=0)
        end = await chain.end()
        start = await chain.seek(lambda tip: tip.records >= oldest, end) if oldest else 0
        async for message in chain.messages(start, end):
            if block := blocks.read(message.data):
                if not verifier.records and block.records[0].number <= oldest:
                    verifier.skip_to(block.records[0])
                for record in block.records:
                    verifier.add(record)
                await asyncio.sleep(0)
        verifier.finish()
        if verifier.findings.count:
            detail = verifier.findings.problems[0].detail
            raise FleetmemError("conflict", f"The audit trail was not signed. {detail} Call verify_audit.")
        return await self.sign(verifier, held)

    async def sign_grown(self, chains: Chains) -> None:
        failures = 0
        for tenant in list(chains.unsigned):
            chains.unsigned.discard(tenant)
            try:
                await self.checkpoint(chains.of(tenant))
            except FleetmemError as error:
                logger.error("No checkpoint was made", extra={"tenant": tenant, "cause": str(error)})
                failures += 1
                chains.unsigned.add(tenant)
            except asyncio.CancelledError:
                chains.unsigned.add(tenant)
                raise
        _UNSIGNED.set(failures)

    async def run(self, chains: Chains, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self.sign_grown(chains)
