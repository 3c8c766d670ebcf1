"""`make bench`."""

import asyncio
import json
import os
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from pathlib import Path

import click

from bench import console, conversations, erasure, feedback, load, policy, quality, scale, speed, teamwork
from bench.chart import drawn
from bench.figures import Figures
from bench.run import Run
from tests.support.cluster import Cluster
from tests.support.servers.opensearch import opensearch

PARTS: dict[str, Callable[[Run], Coroutine[None, None, None]]] = {
    "quality": quality.conversations,
    "speed": speed.speed,
    "notes": quality.stand_alone_notes,
    "ablation": quality.ablation,
    "load": load.load,
    "scale": scale.scale,
    "policy": policy.policy,
    "feedback": feedback.feedback,
    "teamwork": teamwork.teamwork,
    "erasure": erasure.erasure,
    "console": console.console,
}
_USUAL = Path("../shared/data/locomo-first5.json")


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Default: quality and speed.")
@click.option(
    "--url", help="Measure this installation, in new tenants, with the operator key in FLEETMEM_KEY."
)
@click.option("--cluster", is_flag=True, help="Start and measure the cluster form, as its tests run it.")
@click.option("--mem0", type=click.Path(exists=True, path_type=Path), help="A Python that has mem0.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the loaded data here.")
@click.option(
    "--json", "report", type=click.Path(dir_okay=False, path_type=Path), help="Also write figures here."
)
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Draw the times, as SVG.")
def main(
    paths: tuple[Path, ...],
    parts: tuple[str, ...],
    url: str | None,
    cluster: bool,
    mem0: Path | None,
    keep: Path | None,
    report: Path | None,
    chart: Path | None,
) -> None:
    """Measures fleetmem on PATHS: LoCoMo files, REALTALK files, or folders of them."""
    if not paths and not _USUAL.exists() and not (parts and set(parts) <= {"notes", "feedback", "erasure"}):
        raise click.UsageError(f"{_USUAL} is missing. Give the path of a LoCoMo or REALTALK file.")
    if url and "FLEETMEM_KEY" not in os.environ:
        raise click.UsageError("--url needs an operator key in FLEETMEM_KEY.")
    try:
        sets = {path.stem: conversations.load(path) for path in paths or filter(Path.exists, [_USUAL])}
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    with tempfile.TemporaryDirectory(prefix="fleetmem-bench-") as scratch, ExitStack() as stack:
        target = (url, os.environ["FLEETMEM_KEY"]) if url else None
        if cluster:
            servers = stack.enter_context(
                Cluster(Path(scratch), stack.enter_context(opensearch(Path(scratch))), {})
            )
            target = (servers.gateway_urls[0], servers.admin_key)
        run = Run(Figures(), sets, keep or Path(scratch), target, mem0)
        for part in parts or ("quality", "speed"):
            click.secho(part, bold=True)
            asyncio.run(PARTS[part](run))
    if report:
        report.write_text(json.dumps(run.figures.values, indent=2) + "\n")
    if chart:
        chart.write_text(drawn(run.figures.values))


main(prog_name="python -m bench")
