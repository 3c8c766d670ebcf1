import signal
import sys
from contextlib import suppress
from typing import Any

import click

from fleetmem_cli.up_options import UP_OPTIONS


@click.command("up", params=[*UP_OPTIONS])
def command(**options: Any) -> None:
    """Run all of fleetmem on this machine, until stopped."""
    # Until the supervisor takes the signals over, as during a download, both unwind the stack.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _run(options)


def _run(options: dict[str, Any]) -> None:
    from fleetmem_cli.banner import banner
    from fleetmem_cli.up_plan import UpPlan
    from fleetmem_supervisor.app import up
    from fleetmem_supervisor.folder import Instance

    # The first release ignored FLEETMEM_HOST, so where it cannot be served, `up` still starts.
    plan = UpPlan.of(options, or_loopback=not options["host"])
    plan.prepare_backups()

    def show_banner(instance: Instance) -> None:
        with suppress(BrokenPipeError):
            on_terminal = bool(sys.stdout) and sys.stdout.isatty()
            print(banner(instance, plan.folder, plan.backups, with_key=on_terminal), flush=True)

    up(
        plan.folder,
        plan.address,
        nats_server=plan.settings.nats_server,
        nats_port=plan.settings.nats_port,
        jobs=plan.jobs(),
        on_ready=show_banner,
    )
