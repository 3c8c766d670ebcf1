"""`fleetmem` commands, run in this process, since a process for each would be slow."""

import os

from click.testing import CliRunner

from fleetmem_cli.main import main


def as_agent(agent):
    """The environment in which a command calls as this agent."""
    return {"FLEETMEM_URL": agent.url, "FLEETMEM_KEY": agent.key}


def fleetmem(env, *words, input=None, status=0):
    """With no FLEETMEM_* variable but those in `env`. Asserts the exit status; has `stdout` and `stderr`."""
    cleared = {name: None for name in os.environ if name.startswith("FLEETMEM_")}
    result = CliRunner().invoke(main, [*map(str, words)], input, cleared | env, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
