import subprocess
import sys
from pathlib import Path

from examples.three_agents import FAILS, WORKS
from tests.support.installation import inherited_environment


def test_what_one_agent_learns_and_a_second_proves_a_third_is_told_first(fleet):
    admin = fleet.agent(role="admin")
    done = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "examples" / "three_agents.py"],
        env=inherited_environment() | {"FLEETMEM_URL": admin.url, "FLEETMEM_KEY": admin.key},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    before, *claims, seen, after = done.stdout.splitlines()
    assert (before.endswith(FAILS), after.endswith(WORKS)) == (True, True), done.stdout
    assert (len(claims), seen) == (3, "The scout sees 3 tasks completed.")
