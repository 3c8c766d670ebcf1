"""The entry point. A command is imported only when it is asked for."""

import importlib
import pkgutil
from typing import Any

import click

from fleetmem_cli import commands
from fleetmem_contracts.errors import FleetmemError


def _written() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name.replace("_", "-") for name in _written())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if name in _written():
            command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
            return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FleetmemError as error:
            raise click.ClickException(error.detail) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fleetmem")
def main() -> None:
    """Shared, governed memory for fleets of AI agents. Begin with `fleetmem up`."""
