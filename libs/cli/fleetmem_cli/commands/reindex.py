import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

import click

from fleetmem_cli.output import json_option, show
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.operations.indexes import REINDEX, IndexReport
from fleetmem_contracts.operations.reading import Arm

if TYPE_CHECKING:
    from fleetmem import Client

_POLL_SECONDS = 0.5
_STEP_PERCENT = 5


@click.command("reindex", help=REINDEX.description)
@click.option(
    "--indexes",
    "--index",
    multiple=True,
    type=click.Choice(get_args(Arm)),
    help="Repeat it for several. Default: both.",
)
@click.option("--wait/--no-wait", default=True, help="Follow it to its end. Leaving does not stop it.")
@click.option(
    "--patience",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="Fail after so long without progress.",
)
@json_option
def command(indexes: tuple[Arm, ...], wait: bool, patience: float, as_json: bool) -> None:
    from fleetmem_cli import gateway

    with gateway.client(REINDEX.role) as client:
        report = client.reindex(indexes=list(dict.fromkeys(indexes)))
        if wait:
            for line in _progress(client, report, indexes or get_args(Arm), patience):
                click.echo(line, err=True)
            report = client.index_status()
    show(report.model_dump(mode="json"), as_json)


def _progress(client: "Client", report: IndexReport, arms: tuple[Arm, ...], patience: float) -> Iterator[str]:
    """A line for each step of each index, until all of them serve."""
    shown: dict[Arm, int] = {}
    positions: dict[Arm, int] = {}
    moved = dict.fromkeys(arms, time.monotonic())
    while True:
        for index in (each for each in report.indexes if each.index in moved):
            arm, position = index.index, index.rebuild_position
            if position is None:
                if not index.usable:
                    raise FleetmemError("unavailable", f"The new {arm} index was lost. Run this again.")
                del moved[arm]
                yield f"{arm}: done"
                continue
            if position != positions.get(arm):
                positions[arm], moved[arm] = position, time.monotonic()
            elif time.monotonic() - moved[arm] > patience:
                raise FleetmemError(
                    "unavailable",
                    f"The {arm} index has made no progress for {patience:g} s; the indexing service's log has "
                    "the cause. It goes on trying: see `fleetmem index-status`.",
                )
            percent = min(100 * position // max(report.log_position, 1), 99)
            if percent >= shown.get(arm, -_STEP_PERCENT) + _STEP_PERCENT:
                shown[arm] = percent
                yield f"{arm}: {percent}% ({position:,} of {report.log_position:,} events)"
        if not moved:
            return
        time.sleep(_POLL_SECONDS)
        report = client.index_status()
