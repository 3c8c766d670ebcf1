"""The audit's parts in this process, on a real NATS server, with a clock that the test moves."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fleetmem_audit.archive import Archive
from fleetmem_audit.chains import Chains
from fleetmem_audit.checkpoint_folder import CheckpointFolder
from fleetmem_audit.domain import entries
from fleetmem_audit.domain.filters import Filter
from fleetmem_audit.memory_index import MemoryIndex
from fleetmem_audit.notary import Notary
from fleetmem_audit.paging import read_page
from fleetmem_audit.sealing import Sealer
from fleetmem_audit.verification import verify
from fleetmem_bus import topology
from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.operations.audit import QueryAudit
from fleetmem_store.jetstream import JetStreamRecords
from fleetmem_supervisor.bus import USER, connect_locally
from tests.support.agents import unique
from tests.support.servers.nats import bare_nats
from tests.support.trails import memory_ids, recall

DAY = timedelta(days=1)


@pytest.fixture(scope="session")
def nats_url(tmp_path_factory):
    with bare_nats(tmp_path_factory.mktemp("audit-nats"), "--user", USER, "--pass", "test") as server:
        yield server.url


class Audit:
    """Of one new tenant."""

    def __init__(self, client, folder):
        self.tenant, self.folder = unique("tenant"), folder
        self.stream = Stream(client, subjects.TRAIL)
        self.log, self.state = (JetStreamRecords(client, name) for name in (subjects.LOG, subjects.STATE))
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)
        self.chance = random.Random(14)
        self.memories = memory_ids(self.chance, 200)
        self.entries = []
        (folder / "sealed").mkdir()
        self.start(Ed25519PrivateKey.generate())

    def start(self, key=None, earlier=()):
        """As a new process would."""
        self.key = key or self.key
        public = self.key.public_key()
        self.notary = Notary(self.key, CheckpointFolder(self.folder / public.public_bytes_raw().hex()))
        keys = {each.public_bytes_raw().hex(): each for each in (public, *earlier)}
        self.chains = Chains(self.stream, partial(Archive, self.folder / "sealed", keys=keys))
        self.sealer = Sealer(self.folder / "sealed", self.notary, self.state, 86_400, None, lambda: self.now)
        self.index = MemoryIndex(self.folder / "index")

    @property
    def chain(self):
        return self.chains.of(self.tenant)

    def files(self, pattern="*"):
        return sorted((self.folder / "sealed").glob(f"*/{pattern}"))

    async def event(self):
        """Appended to LOG, and not yet chained."""
        self.now += timedelta(milliseconds=1)
        fields = {"type": "fleetmem.key.created.v1", "actor": "ada", "requestid": unique("request")}
        subject = subjects.aggregate("key", self.tenant, unique("key"))
        data = json.dumps(fields | {"time": self.now.isoformat()}).encode()
        return entries.of_event(await self.log.publish(subject, data), subject, data, self.now)

    async def record(self, *new):
        self.entries += new
        await self.chains.extend(new)

    async def work(self, recalls, naming=None):
        """An event, and so many recalls. The last names that memory."""
        new = [await self.event()]
        for number in range(recalls):
            self.now += timedelta(milliseconds=1)
            hits = [naming] if naming and number == recalls - 1 else self.chance.sample(self.memories, 3)
            data = recall(self.chance, self.tenant, self.now, hits).model_dump_json().encode()
            subject = subjects.of_stream(subjects.ACCESS, self.tenant)
            new += entries.of_calls(len(self.entries) + len(new), subject, data, self.now)
        for start in range(0, len(new), 100):
            await self.record(*new[start : start + 100])

    async def days(self, count, recalls=600):
        for _ in range(count):
            await self.work(recalls)
            self.now += DAY

    async def seal(self, retention=None):
        await replace(self.sealer, retention=retention).seal(self.chain)

    async def verify(self, whole=False, has_time=lambda: True, settled=None):
        settled = await self.log.head() if settled is None else settled
        return await verify(self.chain, self.notary, self.log, settled, whole=whole, has_time=has_time)

    async def page(self, **asked):
        query = QueryAudit(**asked)
        return await read_page(
            await self.chain.trail(), self.index, query, Filter.of(query), backwards=query.newest_first
        )

    async def records(self, limit=1_000, **asked):
        found, cursor = [], None
        while True:
            page = await self.page(cursor=cursor, limit=limit, **asked)
            found += page.records
            if (cursor := page.next_cursor) is None:
                return found

    async def in_nats(self):
        subject = subjects.of_stream(subjects.TRAIL, self.tenant)
        return (await self.stream.info(subjects_filter=subject))["state"]["subjects"][subject]


@pytest.fixture
async def audit(nats_url, tmp_path):
    async with connect_locally(nats_url, "test") as client:
        await topology.create_streams(client, 1)
        yield Audit(client, tmp_path)
