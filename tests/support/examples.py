"""Runs a file of `examples/`, as its docstring tells a user to."""

import subprocess
import sys

from tests.support.commands import as_agent
from tests.support.deployment import ROOT
from tests.support.installation import inherited_environment


def run_example(name, agent):
    """Returns the lines that it printed."""
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / name],
        env=inherited_environment() | as_agent(agent),
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
