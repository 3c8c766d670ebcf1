from pathlib import Path

import click

from fleetmem_cli.output import json_option, show
from fleetmem_contracts.errors import FleetmemError

_secrets_option = click.option(
    "--secrets",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="A cluster's folder, from `fleetmem cluster init`. Default: the local `fleetmem up`.",
)


@click.group("publisher")
def command() -> None:
    """Make, list and revoke the NATS credentials of publishers."""


@command.command()
@click.argument("principal")
@click.option("--tenant", help="Default: yours. Only an operator names another.")
@click.option("--default-space", help="Used when an event names no space.")
@click.option("--room", "rooms", multiple=True, help="A room that it may write to. Repeat it for several.")
@_secrets_option
@click.option(
    "--server", metavar="URL", help="Where publishers reach NATS. A cluster's default: nats://nats:4222."
)
@json_option
def add(
    secrets: Path | None, server: str | None, rooms: tuple[str, ...], as_json: bool, **given: str | None
) -> None:
    """Let PRINCIPAL publish events, as a writer. Prints the URL that holds its password."""
    from fleetmem_cli import gateway
    from fleetmem_cli.publishers import Bus
    from fleetmem_supervisor.accounts import Login

    if server and "://" not in server:
        raise FleetmemError("invalid", "--server must look like nats://nats.example:4222.")
    bus = Bus.find(secrets)
    with bus.file.editing() as logins, gateway.client("admin") as client:
        key = client.call("create_key", role="writer", **given, rooms=rooms)
        logins.append(login := Login(key["tenant"], key["principal"], key["key_id"]))
    applied = bus.apply(login, admitted=True)
    url = login.url(server or (bus.local.nats_url if bus.local else "nats://nats:4222"))
    show({"url": url, **login.described, "password": login.password, **applied}, as_json)


@command.command("list")
@_secrets_option
@json_option
def list_(secrets: Path | None, as_json: bool) -> None:
    """List the publishers, without their passwords."""
    from fleetmem_cli.publishers import Bus

    show({"publishers": [login.described for login in Bus.find(secrets).file.read()]}, as_json)


@command.command()
@click.argument("key_id")
@_secrets_option
@json_option
def revoke(key_id: str, secrets: Path | None, as_json: bool) -> None:
    """Revoke a publisher's key, at once, and remove its NATS account."""
    from fleetmem_cli import gateway
    from fleetmem_cli.publishers import Bus

    bus = Bus.find(secrets)
    with bus.file.editing() as logins, gateway.client("admin") as client:
        login = next((each for each in logins if each.key_id == key_id), None)
        if login is None:
            raise FleetmemError("not_found", "No publisher has that key_id. See `fleetmem publisher list`.")
        revoked = client.call("revoke_key", key_id=key_id)
        logins.remove(login)
    show({**revoked, **bus.apply(login, admitted=False)}, as_json)
