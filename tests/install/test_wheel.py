"""The wheel works by itself: outside the checkout, with no extra and no development tool."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import http
from tests.support.installation import Installation, wait_until

ROOT = Path(__file__).parents[2]
VERSIONS = {
    "locked": ("--constraint", ROOT / "requirements.lock"),
    "lowest": ("--resolution", "lowest-direct", "--only-binary", ":all:", "-r", ROOT / "pyproject.toml"),
}


@pytest.mark.parametrize("versions", VERSIONS)
def test_the_wheel_starts_remembers_and_recalls(tmp_path, versions):
    installation = Installation(tmp_path / "data")
    env = installation.environment()

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    uv, fleetmem = (sys.executable, "-m", "uv"), tmp_path / "venv/bin/fleetmem"
    run(*uv, "build", "--wheel", "--out-dir", "dist", ROOT)
    run(*uv, "venv", "--python", sys.executable, "venv")
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(*uv, "pip", "install", "--python", "venv", *VERSIONS[versions], wheel)
    assert "recall" in run(fleetmem, "--help")
    installation.process = subprocess.Popen(
        [fleetmem, "up", "--port", str(installation.port)], cwd=tmp_path, env=env
    )
    try:
        wait_until(lambda: installation.process.poll() is not None or installation.ready(), 300)
        run(fleetmem, "remember", "Deploys are frozen on Fridays.")
        assert "frozen on Fridays" in run(fleetmem, "recall", "can I deploy on a Friday?")
        run(fleetmem, "doctor")
        (tmp_path / "notes.jsonl").write_text('{"content": "Tea \\ud83c\\udf75 is in the kitchen."}\n')
        run(fleetmem, "import", "notes.jsonl")
        assert "Tea 🍵 is" in run(fleetmem, "recall", "where is the tea?")
        for path in ("sign-in", "static/console.css"):
            http().get(f"{installation.url}/console/{path}").raise_for_status()
    finally:
        status = installation.stop()
    assert status == 0
