import sys
from typing import TYPE_CHECKING, Any

import click

from fleetmem_cli.up_options import UP_OPTIONS

if TYPE_CHECKING:
    from fleetmem_cli.service.manager import Manager

_manager_option = click.option(
    "--manager",
    type=click.Choice(["systemd", "launchd"]),
    help="Default: launchd on macOS, and else systemd.",
)


@click.group("service")
def command() -> None:
    """Keep `fleetmem up` running, under systemd or launchd."""


@command.command("print", params=[*UP_OPTIONS])
@_manager_option
def print_(manager: str | None, **options: Any) -> None:
    """Print the unit or the agent that runs `fleetmem up` with these options and your FLEETMEM_* settings."""
    from fleetmem_cli.service.definition import Definition
    from fleetmem_cli.up_plan import UpPlan

    click.echo(_named(manager).text(Definition.of(UpPlan.of(options), options)), nl=False)


@command.command(params=[*UP_OPTIONS])
@_manager_option
def install(manager: str | None, **options: Any) -> None:
    """Write what `print` shows, for this user, and start it. Run it again to change the options."""
    from fleetmem_cli.service.definition import Definition
    from fleetmem_cli.up_plan import UpPlan

    plan, chosen = UpPlan.of(options), _named(manager)
    plan.prepare_backups()
    chosen.write(Definition.of(plan, options))
    chosen.start()
    click.echo(f"Installed {chosen.file}. It is starting, and `fleetmem doctor` says when it is ready.")
    click.echo(chosen.advice)


@command.command()
@_manager_option
def remove(manager: str | None) -> None:
    """Stop the service, and remove it. The data and the backups stay."""
    chosen = _named(manager)
    click.echo(f"Removed {chosen.file}. The data stays." if chosen.remove() else "No service is installed.")


def _named(manager: str | None) -> "Manager":
    from fleetmem_cli.service.launchd import Launchd
    from fleetmem_cli.service.systemd import Systemd

    is_launchd = manager == "launchd" if manager else sys.platform == "darwin"
    return Launchd() if is_launchd else Systemd()
