"""The released commits, and a runnable installation of each: `Installation(data, command=installed(c).command)`."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]
RELEASES = ("3e14f48",)
"""Oldest first. Add each new release, and remove none."""
_INSTALL_SECONDS = 900


@dataclass(frozen=True)
class Version:
    """A release, or the working tree."""

    source: Path
    python: Path

    @property
    def command(self):
        return (str(self.python.with_name("fleetmem")),)


WORKING_TREE = Version(ROOT, Path(sys.executable))


def installed(commit):
    """Built on first use, below `.venv`, with the versions in its own lock file. Processes take turns."""
    folder = ROOT / ".venv" / "releases" / commit
    release, complete = Version(folder / "source", folder / "env" / "bin" / "python"), folder / "complete"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            release.source.mkdir(parents=True)
            archive = _run("git", "archive", commit, cwd=ROOT)
            _run("tar", "--extract", "--file", "-", cwd=release.source, input=archive)
            uv = WORKING_TREE.python.with_name("uv")
            _run(uv, "venv", "--python", WORKING_TREE.python, folder / "env", cwd=folder)
            options = ("--compile-bytecode", "--python", release.python, "--constraint", "requirements.lock")
            _run(uv, "pip", "install", *options, ".[cluster,langchain]", cwd=release.source)
            complete.touch()
    return release


def _run(*command, **options):
    result = subprocess.run(command, capture_output=True, timeout=_INSTALL_SECONDS, check=False, **options)
    assert result.returncode == 0, (
        f"A release could not be installed. That needs a clone with its history.\n{result.stderr.decode()}"
    )
    return result.stdout
