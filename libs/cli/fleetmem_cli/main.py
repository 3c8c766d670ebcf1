"""The entry point. A command is imported only when it is asked for."""

import importlib
import pkgutil
from contextlib import suppress
from typing import Any

import click

from fleetmem_cli import commands
from fleetmem_cli.output import AS_JSON, show
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.printing import visible


def _written() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def _operations() -> dict[str, Any]:
    from fleetmem_contracts.operations import registry

    return registry()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({name.replace("_", "-") for name in (*_written(), *_operations())})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if name in _written():
            command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
            return command
        from fleetmem_cli.operations import command_for

        return command_for(_operations()[name]) if name in _operations() else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Commands": [], "Operations (core)": []}
        for name in self.list_commands(ctx):
            operation = _operations().get(name.replace("-", "_"))
            if command := self.get_command(ctx, name):
                title = f"Operations ({operation.toolset})" if operation else "Commands"
                sections.setdefault(title, []).append((name, command.get_short_help_str(70)))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FleetmemError as error:
            failure = error
        except OSError as error:
            # Click ends quietly on a closed pipe, and an error with no cause needs its traceback.
            if isinstance(error, BrokenPipeError) or not error.strerror:
                raise
            what = f"{error.filename} cannot be used" if error.filename else "Reading or writing failed"
            failure = FleetmemError("unavailable", f"{what} ({error.strerror}).")
        if ctx.meta.get(AS_JSON):
            with suppress(OSError):
                show(failure.problem.model_dump(exclude_none=True), as_json=True)
        raise click.ClickException(visible(failure.detail))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fleetmem")
def main() -> None:
    """Shared, governed memory for fleets of AI agents. Begin with `fleetmem up`."""
