import click


@click.command("run")
@click.argument("services", metavar="SERVICE...", nargs=-1, required=True)
def command(services: tuple[str, ...]) -> None:
    """Run services in this process, on an existing NATS.

    Settings are FLEETMEM_* variables. The services start in the order given.
    """
    import uvloop

    from fleetmem_runtime.process import run_services

    uvloop.run(run_services(services))
