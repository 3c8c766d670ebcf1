"""The configuration of NATS, for `fleetmem up` and for a cluster."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fleetmem_bus.connection import MAX_PAYLOAD
from fleetmem_bus.permissions import Permissions
from fleetmem_supervisor.accounts import accounts

_SYNC = "sync_interval: always"


@dataclass(frozen=True)
class User:
    password: str
    permissions: Permissions | None
    """None allows everything in its account."""


def for_cluster(users: Mapping[str, User], system: User) -> str:
    """The part that all its servers share."""
    logins = accounts([_user(*each) for each in users.items()], {"SYS": {"users": [_user("system", system)]}})
    return f"# Written anew by each `fleetmem cluster init`.\n{_limits(_SYNC)}system_account: SYS\n{logins}"


def for_folder(address: str, store: Path, user: str, password: str, *, syncs: bool) -> str:
    # Given as a flag instead, the store's folder would make NATS refuse every reload.
    limits = _limits(*[_SYNC] * syncs, f"store_dir: {_quoted(store)}")
    logins = accounts([_user(user, User(password, None))])
    return f"# Written anew by each `fleetmem up`.\nlisten: {json.dumps(address)}\n{limits}{logins}"


def _limits(*jetstream: str) -> str:
    return (
        f"max_payload: {MAX_PAYLOAD}\n"
        f"max_pending: {16 * MAX_PAYLOAD}\n"
        # Left unset, the store's limit is a share of the space that was free at start, and shrinks as it fills.
        f"jetstream {{ max_file_store: 1024TB, {', '.join(jetstream)} }}\n"
        "authorization { timeout: 10 }\n"
    )


def _user(name: str, user: User) -> dict[str, object]:
    described: dict[str, object] = {"user": name, "password": user.password}
    if user.permissions:
        # An empty list of what is allowed would allow everything.
        described["permissions"] = {
            action: {"allow": allowed} if allowed else {"deny": [">"]}
            for action, allowed in vars(user.permissions).items()
        }
    return described


def _quoted(path: Path) -> str:
    """NATS reads `\\x` escapes, and not JSON's `\\u`."""
    escaped = re.sub(rb"[^\w/. -]", lambda byte: b"\\x%02x" % ord(byte[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
