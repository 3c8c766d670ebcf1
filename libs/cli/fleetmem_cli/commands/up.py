import signal
from contextlib import suppress
from pathlib import Path

import click


@click.command("up")
@click.option(
    "--data",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The data folder. Default: FLEETMEM_DATA, or `fleetmem` in the user's data folder.",
)
@click.option(
    "--port",
    type=click.IntRange(1, 65_535),
    default=8750,
    envvar="FLEETMEM_PORT",
    show_default=True,
    show_envvar=True,
    help="The gateway's port, on loopback.",
)
def command(data: Path | None, port: int) -> None:
    """Run all of fleetmem on this machine, until stopped."""
    # Until the supervisor takes the signals over, as during a download, both unwind the stack.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _run(data, port)


def _run(data: Path | None, port: int) -> None:
    from fleetmem_cli.banner import banner
    from fleetmem_cli.settings import CommandSettings
    from fleetmem_runtime.settings import load
    from fleetmem_supervisor.app import up
    from fleetmem_supervisor.folder import DataFolder

    settings = load(CommandSettings)
    folder = DataFolder.at(data or settings.data)

    def show_banner(url: str) -> None:
        with suppress(BrokenPipeError):
            print(banner(url, folder), flush=True)

    up(folder, port, nats_server=settings.nats_server, nats_port=settings.nats_port, on_ready=show_banner)
