from dataclasses import asdict
from pathlib import Path

import click

from fleetmem_cli.commands.backup import data_option, run_privately
from fleetmem_cli.output import json_option, show


@click.command("accept-loss")
@data_option
@click.option("--confirm", is_flag=True, help="Do it. Without this, it only says what it would do.")
@json_option
def command(data: Path | None, confirm: bool, as_json: bool) -> None:
    """Let a damaged log serve again, without the events that it lost.

    Keys that they revoked are revoked again, and memories that they hid are hidden again.
    What it cannot repeat, it lists under to_do. Stop fleetmem first.
    """
    from fleetmem_backup import accepting
    from fleetmem_cli import backup_places

    async def work() -> None:
        async with backup_places.source(data) as place:
            outcome = await accepting.accept(place, dry_run=not confirm)
        detail = (
            "Accepted. Start fleetmem, which then rebuilds its indexes."
            if confirm
            else "Nothing was changed. To do this, add --confirm."
        )
        show({**asdict(outcome), "detail": detail}, as_json)

    run_privately(work())
