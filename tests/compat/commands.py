"""Runs an installation's own `fleetmem` command, whichever version that is."""

import json
import subprocess

from tests.support.commands import as_agent


def run(fleet, *words, agent=None):
    """Asserts success, and returns standard output."""
    environment = fleet.environment() | (as_agent(agent) if agent else {})
    return output_of([*fleet.command, *words], environment)


def run_json(fleet, *words, agent=None):
    return json.loads(run(fleet, *words, "--json", agent=agent))


def output_of(command, environment):
    result = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"
    return result.stdout
