import sys

import click

from fleetmem_cli.output import json_option, show
from fleetmem_contracts.printing import visible


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the installation, the gateway and the key, and say what to mend."""
    from fleetmem_cli.checkup import checks

    done = []
    for check in checks():
        done.append(check)
        if not as_json:
            click.echo(f"{check.status:<8} {check.check:<12} {visible(check.detail)}")
    ok = all(check.status != "failed" for check in done)
    if as_json:
        show({"ok": ok, "checks": [check._asdict() for check in done]}, as_json)
    sys.exit(0 if ok else 1)
