"""The part of a cluster's NATS configuration that every server shares."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from fleetmem_bus.connection import MAX_PAYLOAD
from fleetmem_bus.permissions import Permissions
from fleetmem_cli.publishers.accounts import accounts


@dataclass(frozen=True)
class User:
    password: str
    permissions: Permissions | None
    """None allows everything in its account."""


def configuration(users: Mapping[str, User], system: User) -> str:
    settings = {
        "max_payload": MAX_PAYLOAD,
        "max_pending": 16 * MAX_PAYLOAD,
        # Left unset, the store's limit is a share of the space that was free at start, and shrinks as it fills.
        "jetstream": {"sync_interval": "always", "max_file_store": 2**50},
        "authorization": {"timeout": 10},
        "system_account": "SYS",
    }
    lines = (f"{name}: {json.dumps(value, indent=2)}\n" for name, value in settings.items())
    logins = accounts([_user(*each) for each in users.items()], {"SYS": {"users": [_user("system", system)]}})
    return "# Written anew by each `fleetmem cluster init`.\n" + "".join(lines) + logins


def _user(name: str, user: User) -> dict[str, object]:
    described: dict[str, object] = {"user": name, "password": user.password}
    if user.permissions:
        # An empty list of what is allowed would allow everything.
        described["permissions"] = {
            action: {"allow": allowed} if allowed else {"deny": [">"]}
            for action, allowed in vars(user.permissions).items()
        }
    return described
