"""A team server on loopback, with TLS and scheduled backups. Its owner is not root, nor is the teammate."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from fleetmem_supervisor.nats_server import NatsServer
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import free_port
from tests.support.tls import TlsInstallation, certificate_files
from tests.support.users import users


@contextmanager
def team_server():
    with users(65_534, 65_533) as (owner, mate), FakeEmbeddings() as embeddings:
        nats = owner.give(
            "nats-server", (NatsServer.find(None) or NatsServer.fetch()).path.read_bytes(), 0o700
        )
        env = (
            owner.environment
            | embeddings.environment
            | {"FLEETMEM_NATS_SERVER": nats, "FLEETMEM_METRICS_PORT": free_port()}
        )
        server = TlsInstallation(owner.home / "data", *certificate_files(owner.give), env, owner.fleetmem)

        def own(*words, **options):
            return owner.run(*owner.fleetmem, *words, **options).stdout

        recipient = json.loads(own("backup", "keygen", "backup.key", "--json"))["recipient"]
        server.options += (
            "--backup-dir",
            owner.home / "backups",
            "--backup-keep",
            2,
            "--backup-recipient",
            recipient,
        )
        with server:
            yield SimpleNamespace(server=server, owner=owner, mate=mate, own=own, url=server.public_url)
