"""The command and the environment of the service."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from fleetmem_cli import FLEETMEM
from fleetmem_cli.up_options import UP_OPTIONS
from fleetmem_cli.up_plan import UpPlan

_PREFIXES = ("FLEETMEM_", "OTEL_", "HF_HUB_", "SSL_CERT_")
_NAMES = ("PATH", "HF_HOME", "HF_ENDPOINT", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_OF_CLIENTS = ("FLEETMEM_URL", "FLEETMEM_KEY", "FLEETMEM_CA_FILE")
_PATH_ENDINGS = ("_FILE", "_DIR", "_CACHE", "_DATA")


@dataclass(frozen=True)
class Definition:
    command: list[str]
    environment: dict[str, str]

    @classmethod
    def of(cls, plan: UpPlan, options: Mapping[str, Any]) -> "Definition":
        """What `fleetmem up` would do here and now, with the options that `plan` was made from."""
        given = {**options, "data": plan.folder.path}
        words = [word for option in UP_OPTIONS for word in _words(option, given[str(option.name)])]
        return cls([*FLEETMEM, "up", *words], dict(_variables()))


def _words(option: click.Parameter, value: object) -> list[str]:
    if value is None or isinstance(value, bool):
        return [option.opts[0]] * bool(value)
    if isinstance(value, Path):
        value = value.expanduser().absolute()
    return [
        word
        for each in (value if isinstance(value, tuple) else [value])
        for word in (option.opts[0], str(each))
    ]


def _variables() -> Iterator[tuple[str, str]]:
    for name, value in sorted(os.environ.items()):
        is_read = name.startswith(_PREFIXES) or name in _NAMES or name.upper() in _PROXIES
        if value and is_read and name not in _OF_CLIENTS:
            # A service starts in another folder.
            is_path = name.endswith(_PATH_ENDINGS) or value.startswith(("./", "../"))
            yield name, os.path.abspath(os.path.expanduser(value)) if is_path and name != "PATH" else value
