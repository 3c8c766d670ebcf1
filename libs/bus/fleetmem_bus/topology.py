"""The streams of an installation, and the check that a process belongs to it."""

import json
from contextlib import suppress

from nats.aio.client import Client
from pydantic import BaseModel

from fleetmem_bus.streams import Stream, WrongSequence
from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError

FORMAT = 1
INSTALLATION = subjects.of_stream(subjects.STATE, "installation")
_EXISTS_OTHERWISE = 10058
_REFUSES_WHEN_FULL = {"discard": "new", "discard_new_per_subject": True, "deny_purge": True}
"""Discarding an old message would lose it, and leave its text on disk."""

STREAMS: dict[str, dict[str, object]] = {
    # Purging leaves text on disk, so only the overwriting delete is allowed.
    subjects.LOG: {"deny_purge": True},
    subjects.ACCESS: {"retention": "workqueue"},
    subjects.AUDIT: {"deny_delete": True, "deny_purge": True},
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


async def set_up(client: Client, replicas: int, key_fingerprint: str) -> None:
    """Create or update the streams. Safe to repeat."""
    await create_streams(client, replicas)
    installation = Installation(format=FORMAT, key_fingerprint=key_fingerprint)
    with suppress(WrongSequence):
        await Stream(client, subjects.STATE).append(INSTALLATION, installation.model_dump_json().encode(), 0)
    await check(client, key_fingerprint)


async def create_streams(client: Client, replicas: int) -> None:
    for name, settings in STREAMS.items():
        # Direct gets may come from a replica that is behind, so they stay off.
        common = {"storage": "file", "num_replicas": replicas, "allow_direct": False}
        config = json.dumps({"name": name, "subjects": [subjects.of_stream(name, ">")], **common, **settings})
        stream = Stream(client, name)
        if "error" in await stream.request(
            f"$JS.API.STREAM.CREATE.{name}", config.encode(), _EXISTS_OTHERWISE
        ):
            await stream.request(f"$JS.API.STREAM.UPDATE.{name}", config.encode())


async def recorded(client: Client) -> Installation | None:
    found = await Stream(client, subjects.STATE).last(INSTALLATION)
    return Installation.model_validate_json(found.data) if found else None


async def record(client: Client, installation: Installation) -> None:
    await Stream(client, subjects.STATE).request(INSTALLATION, installation.model_dump_json().encode())


async def check(client: Client, key_fingerprint: str) -> None:
    if (installation := await recorded(client)) is None:
        raise FleetmemError("unavailable", "The streams are not set up yet.")
    if installation.restoring:
        raise FleetmemError("conflict", "A restore has not finished. Wait for it, or run it again.")
    if installation.format > FORMAT:
        raise FleetmemError("conflict", "These streams were written by a later fleetmem. Upgrade this one.")
    if installation.key_fingerprint != key_fingerprint:
        raise FleetmemError("conflict", "FLEETMEM_HASH_KEY is not the key that this log was written with.")
