"""Programs from conda-forge, installed on first use: `installed("prometheus") / "bin" / "promtool"`."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

_INSTALL_SECONDS = 900


def installed(*packages):
    """The prefix that holds the packages, each a name or `name=version`. Raises if they cannot be had."""
    prefix = _cache() / "+".join(re.sub(r"[^\w.]+", "-", package) for package in packages)
    complete = prefix / ".complete"
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            assert shutil.which("micromamba"), f"Installing {', '.join(packages)} needs micromamba on PATH."
            shutil.rmtree(prefix, ignore_errors=True)
            channel = ("--override-channels", "--channel", "conda-forge")
            result = subprocess.run(
                ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *packages],
                capture_output=True,
                text=True,
                timeout=_INSTALL_SECONDS,
                umask=0o022,
                check=False,
            )
            assert result.returncode == 0, f"micromamba failed:\n{result.stdout}{result.stderr}"
            complete.touch()
    return prefix


def _cache():
    """Outside the home folder: a server that refuses to run as root must be able to read it."""
    folder = Path(tempfile.gettempdir()) / f"fleetmem-programs-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    assert folder.lstat().st_uid == os.getuid(), f"{folder} belongs to another user."
    folder.chmod(0o755)
    return folder
