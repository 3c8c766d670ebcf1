"""The streams of an installation, and the check that a process belongs to it."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from nats.aio.client import Client
from pydantic import BaseModel

from fleetmem_bus import audit_migration
from fleetmem_bus.streams import Stream, WrongSequence
from fleetmem_contracts import subjects
from fleetmem_contracts.backoff import pauses
from fleetmem_contracts.errors import FleetmemError

FORMAT = 1
INSTALLATION = subjects.of_stream(subjects.STATE, "installation")
_EXISTS_OTHERWISE = 10058
_NO_PEERS = 10005
"""Also for a moment after a cluster has started, until its leader has heard from every server."""
_NO_PEERS_PAUSES = tuple(pauses(0.1, 2, attempts=9))
_REFUSES_WHEN_FULL = {"discard": "new", "discard_new_per_subject": True, "deny_purge": True}
"""Discarding an old message would lose it, and leave its text on disk."""

STREAMS: dict[str, dict[str, object]] = {
    # Purging leaves text on disk, so only the overwriting delete is allowed.
    subjects.LOG: {"deny_purge": True},
    subjects.ACCESS: {"retention": "workqueue"},
    # What is sealed is purged. No single record can be deleted.
    subjects.TRAIL: {
        "deny_delete": True,
        "subjects": [subjects.of_stream(subjects.TRAIL, ">"), audit_migration.RESERVED],
    },
    subjects.STATE: {"max_msgs_per_subject": 1},
    subjects.INTAKE: {
        **_REFUSES_WHEN_FULL,
        "retention": "workqueue",
        "max_bytes": 2**30,
        "max_msgs_per_subject": 100_000,
        "max_msg_size": 12 * 2**20,
        # The shortest allowed. Message ids are stream-wide, so one publisher's would suppress another's.
        "duplicate_window": 10**8,
    },
    subjects.DEAD: {**_REFUSES_WHEN_FULL, "max_msgs_per_subject": 10_000},
}


class Installation(BaseModel):
    format: int
    key_fingerprint: str
    restoring: bool = False
    restore_id: str = ""
    """New with each restore, which may take the log back on purpose."""
    audit_stream: str = subjects.AUDIT
    """Apart from `format`, since the first release's other services can go on running when it changes."""


async def set_up(
    client: Client, replicas: int, key_fingerprint: str, report: Callable[[str], None] = lambda _: None
) -> None:
    """Create, update or migrate the streams. Safe to repeat, from wherever it was cut short."""
    await _create_stream(client, subjects.STATE, replicas)
    fresh = Installation(format=FORMAT, key_fingerprint=key_fingerprint)
    with suppress(WrongSequence):
        await Stream(client, subjects.STATE).append(INSTALLATION, fresh.model_dump_json().encode(), 0)
    installation = await check(client, key_fingerprint)
    has_old_audit = await audit_migration.close(client)
    await create_streams(client, replicas)
    if installation.audit_stream != subjects.TRAIL:
        # They also differ once a setup beside this one has finished, and the audit service has gone on.
        if has_old_audit and not await audit_migration.copy(client, report) and not await _has_moved(client):
            raise FleetmemError(
                "conflict", "TRAIL is not a copy of AUDIT, which is unchanged. Delete TRAIL, and start again."
            )
        await record(client, installation.model_copy(update={"audit_stream": subjects.TRAIL}))
    if has_old_audit:
        await audit_migration.delete(client)


async def create_streams(client: Client, replicas: int) -> None:
    for name in STREAMS:
        await _create_stream(client, name, replicas)


async def _create_stream(client: Client, name: str, replicas: int) -> None:
    # Direct gets may come from a replica that is behind, so they stay off.
    common = {"storage": "file", "num_replicas": replicas, "allow_direct": False}
    config = json.dumps(
        {"name": name, "subjects": [subjects.of_stream(name, ">")], **common, **STREAMS[name]}
    )
    stream = Stream(client, name)
    for pause in _NO_PEERS_PAUSES:
        reply = await stream.request(
            f"$JS.API.STREAM.CREATE.{name}", config.encode(), _EXISTS_OTHERWISE, _NO_PEERS
        )
        if "error" not in reply:
            return
        if reply["error"]["err_code"] == _EXISTS_OTHERWISE:
            await stream.request(f"$JS.API.STREAM.UPDATE.{name}", config.encode())
            return
        await asyncio.sleep(pause)
    raise stream.unavailable(reply["error"]["description"])


async def recorded(client: Client) -> Installation | None:
    found = await Stream(client, subjects.STATE).last(INSTALLATION)
    return Installation.model_validate_json(found.data) if found else None


async def record(client: Client, installation: Installation) -> None:
    await Stream(client, subjects.STATE).request(INSTALLATION, installation.model_dump_json().encode())


async def _has_moved(client: Client) -> bool:
    installation = await recorded(client)
    return installation is not None and installation.audit_stream == subjects.TRAIL


async def check_audit_has_moved(client: Client) -> None:
    if not await _has_moved(client):
        raise FleetmemError(
            "unavailable",
            "The audit's stream is not set up yet. Run `fleetmem cluster setup`, or wait for it.",
        )


async def check(client: Client, key_fingerprint: str) -> Installation:
    if (installation := await recorded(client)) is None:
        raise FleetmemError("unavailable", "The streams are not set up yet.")
    if installation.restoring:
        raise FleetmemError("conflict", "A restore has not finished. Wait for it, or run it again.")
    if installation.format > FORMAT:
        raise FleetmemError("conflict", "These streams were written by a later fleetmem. Upgrade this one.")
    if installation.key_fingerprint != key_fingerprint:
        raise FleetmemError("conflict", "FLEETMEM_HASH_KEY is not the key that this log was written with.")
    return installation
