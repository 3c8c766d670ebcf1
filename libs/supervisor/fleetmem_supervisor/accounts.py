"""`publishers.conf`: a NATS account for each publisher, included by the server's configuration.

Permissions alone would not do. NATS does not check a reply subject, so a publisher in the services' account
could have JetStream write an acknowledgement to any subject, LOG's included. In an account of its own, the only
subjects that lead anywhere are the two that it imports.
"""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from fleetmem_contracts import subjects
from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.durable import write_private

FILE_NAME = "publishers.conf"
_SERVICES = "FLEETMEM"
_HEADING = "# Format 1. Written by `fleetmem publisher`: a line for each publisher.\n"
_LINE = re.compile(r"PUBLISHER_\w+: (\{.*\})")


def accounts(users: list[dict[str, object]], others: Mapping[str, object] | None = None) -> str:
    """The `accounts` block of a server whose services log in as `users`."""
    exports = [{"service": subjects.intake("*", "*", "*")}, {"stream": subjects.outcome("*", "*")}]
    named = {**(others or {}), _SERVICES: {"jetstream": "enabled", "users": users, "exports": exports}}
    blocks = "".join(f"{name}: {json.dumps(account, indent=2)}\n" for name, account in named.items())
    return f'accounts {{\n{blocks}include "{FILE_NAME}"\n}}\n'


@dataclass(frozen=True)
class Login:
    """It writes with the rights of the fleetmem key `key_id`, whose secret is kept nowhere."""

    tenant: str
    principal: str
    key_id: str
    password: str = field(default_factory=lambda: f"p{secrets.token_hex(24)}", repr=False)

    @property
    def user(self) -> str:
        return f"{self.tenant}.{self.principal}.{self.key_id}"

    @property
    def subject(self) -> str:
        return subjects.intake(self.tenant, self.principal)

    @property
    def outcomes(self) -> str:
        return subjects.outcome(self.tenant, self.principal)

    @property
    def described(self) -> dict[str, str]:
        return {"key_id": self.key_id, "user": self.user, "subject": self.subject, "outcomes": self.outcomes}

    def url(self, servers: str) -> str:
        return servers.replace("://", f"://{self.user}:{self.password}@")

    def account(self) -> dict[str, Any]:
        intake, outcome = self.subject, self.outcomes
        permissions = {"publish": {"allow": [intake]}, "subscribe": {"allow": [outcome, "_INBOX.>"]}}
        return {
            "users": [{"user": self.user, "password": self.password, "permissions": permissions}],
            "imports": [
                {"service": {"account": _SERVICES, "subject": f"{intake}.{self.key_id}"}, "to": intake},
                {"stream": {"account": _SERVICES, "subject": outcome}},
            ],
        }


@dataclass(frozen=True)
class PublishersFile:
    path: Path

    @classmethod
    def beside(cls, configuration: Path) -> "PublishersFile":
        return cls(configuration.with_name(FILE_NAME))

    def ensure(self) -> None:
        if not self.path.exists():
            write_private(self.path, _HEADING.encode())

    def read(self) -> list[Login]:
        try:
            lines = self.path.read_text("utf-8-sig", "replace").splitlines()
        except OSError as error:
            raise FleetmemError("unavailable", f"{self.path} cannot be read ({error.strerror}).") from None
        stripped = enumerate(map(str.strip, lines), 1)
        return [self._login(number, line) for number, line in stripped if line and not line.startswith("#")]

    @contextmanager
    def editing(self) -> Iterator[list[Login]]:
        """What the list holds on leaving is written. The file keeps its mode."""
        self.read()
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock")):
                logins, mode = self.read(), self.path.stat().st_mode
                yield logins
                lines = (f"PUBLISHER_{each.key_id}: {json.dumps(each.account())}\n" for each in logins)
                write_private(self.path, (_HEADING + "".join(lines)).encode())
                self.path.chmod(mode)
        except OSError as error:
            raise FleetmemError("unavailable", f"{self.path} cannot be written ({error.strerror}).") from None

    def _login(self, number: int, line: str) -> Login:
        match = _LINE.fullmatch(line)
        try:
            [user] = json.loads(match[1] if match else "")["users"]
            tenant, principal, key_id = user["user"].split(".")
            return Login(tenant, principal, key_id, user["password"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise FleetmemError(
                "invalid", f"Line {number} of {self.path} is not a publisher. Nothing was changed."
            ) from None
