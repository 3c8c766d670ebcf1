"""Users who are not root. Where the tests do not run as root, each is the present user, with another home."""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class User:
    uid: int
    home: Path
    become: tuple[str, ...]
    """Goes before a command, to run it as this user."""
    interpreter: str

    @property
    def python(self):
        return (*self.become, self.interpreter)

    @property
    def fleetmem(self):
        return (*self.python, "-P", "-m", "fleetmem_cli")

    @property
    def environment(self):
        folders = {f"XDG_{kind}_HOME": str(self.home / kind) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
        return {"HOME": str(self.home), "PATH": os.defpath, **folders}

    def give(self, name, content, mode=0o600):
        file = self.home / name
        file.write_bytes(content)
        file.chmod(mode)
        os.chown(file, self.uid, -1)
        return file

    def run(self, *command, env=None, input="", status=0):
        done = subprocess.run(
            [*map(str, command)],
            cwd=self.home,
            env=self.environment | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


@contextmanager
def users(*uids):
    with tempfile.TemporaryDirectory(prefix="fleetmem-users-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        is_root = os.geteuid() == 0
        python = _shared_python(folder) if is_root else sys.executable
        made = []
        for uid in uids:
            (home := folder / str(uid)).mkdir(0o700)
            become = ("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups") if is_root else ()
            made.append(User(uid if is_root else os.geteuid(), home, become, str(python)))
            os.chown(home, made[-1].uid, -1)
        yield made


def _shared_python(folder):
    """An environment that anyone can run, with this one's packages."""
    version = f"python{sysconfig.get_python_version()}"
    candidates = (Path(sys.executable).resolve(), Path("/usr/bin", version))
    base = next((each for each in candidates if each.exists() and _is_public(each)), None)
    assert base, f"Other users need a {version} that they can read, such as /usr/bin/{version}."
    subprocess.run([base, "-m", "venv", "--without-pip", folder / "venv"], check=True, umask=0o022)
    sources = [
        each for each in map(Path, sys.path) if ROOT in each.parents and ROOT / ".venv" not in each.parents
    ]
    paths = [Path(sysconfig.get_path("purelib")), *sources]
    shared = [each if _is_public(each) else _copied(each, folder / f"lib{n}") for n, each in enumerate(paths)]
    listing = folder / "venv/lib" / version / "site-packages/fleetmem.pth"
    listing.write_text("".join(f"{each}\n" for each in shared))
    listing.chmod(0o644)
    return folder / "venv/bin/python"


def _is_public(path):
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))


def _copied(source, target):
    is_same_disk = source.stat().st_dev == target.parent.stat().st_dev
    return shutil.copytree(source, target, copy_function=os.link if is_same_disk else shutil.copy)
