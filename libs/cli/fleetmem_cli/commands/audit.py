from pathlib import Path

import click

from fleetmem_cli.output import json_option, show

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group("audit")
def command() -> None:
    """Export the audit trail, and verify an export with no server."""


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--tenant", help="Default: yours. Only an operator names another.")
@json_option
def export(folder: Path, tenant: str | None, as_json: bool) -> None:
    """Write records.jsonl, checkpoint.json and public.key to a new FOLDER."""
    from fleetmem_cli import audit_files, gateway

    with gateway.client("reviewer") as client:
        show(audit_files.export(client, folder, tenant), as_json)


@command.command()
@click.argument("records", type=_FILE)
@click.option(
    "--checkpoint",
    "checkpoints",
    type=_FILE,
    multiple=True,
    required=True,
    help="The export's own. Repeat it for earlier ones that you kept.",
)
@click.option(
    "--public-key", type=_FILE, required=True, help="A copy that you trust, kept apart from the export."
)
@json_option
def verify(records: Path, checkpoints: tuple[Path, ...], public_key: Path, as_json: bool) -> None:
    """Check exported RECORDS offline. Exits with 1 if anything differs."""
    from fleetmem_cli import audit_files

    verification = audit_files.verify(records, checkpoints, public_key)
    show(verification.model_dump(mode="json"), as_json)
    if not verification.ok:
        raise SystemExit(1)
