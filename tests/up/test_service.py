"""No service manager runs here. systemd checks the unit, and scripts stand in for `systemctl` and `launchctl`."""

import os
import plistlib
import subprocess
import sys

import pytest

from tests.support.commands import fleetmem

ODD = 'my "dätä" 100% $HOME \\; &<'
SYSTEMCTL = 'echo "$*" >> "$HOME/calls"'
LAUNCHCTL = """
case "$1" in print) exec test -e "$HOME/loaded";; bootstrap) touch "$HOME/loaded";; bootout) rm "$HOME/loaded";; esac
echo "$1" >> "$HOME/calls"
"""


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, script in (("systemctl", SYSTEMCTL), ("launchctl", LAUNCHCTL)):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    return {"HOME": str(tmp_path), "XDG_CONFIG_HOME": None, "PATH": f"{tmp_path}:{os.defpath}"}


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's.")
def test_systemd_accepts_the_unit_and_reads_odd_text_as_text(env, tmp_path):
    env |= {"FLEETMEM_EXTRACTION_MODEL": f"{ODD}\nExecStartPre=/bin/false", "FLEETMEM_KEY": "a-client-key"}
    unit = tmp_path / "fleetmem.service"
    unit.write_text(fleetmem(env, "service", "print", "--manager", "systemd", "--data", ODD).stdout)

    def verify(**more):
        command = ["systemd-analyze", "verify", "--man=no", unit]
        return subprocess.run(command, env=os.environ | more, capture_output=True, text=True, check=True)

    assert "fleetmem.service" not in verify().stderr
    parsed = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    assert f"Environment: FLEETMEM_EXTRACTION_MODEL={ODD}\nExecStartPre=/bin/false\n" in parsed
    assert f'--data "{tmp_path}/my \\"dätä\\" 100% \\$\\$HOME \\\\; &<" --port 8750' in parsed
    assert "a-client-key" not in unit.read_text()


def test_the_agent_has_the_options_and_the_settings_with_absolute_paths(env, tmp_path):
    env |= {"FLEETMEM_AUDIT_ARCHIVE_DIR": "sealed"}
    options = ("--data", ODD, "--host", "0.0.0.0", "--allow-http", "--backup-dir", "old")
    agent = plistlib.loads(fleetmem(env, "service", "print", "--manager", "launchd", *options).stdout_bytes)
    assert agent["ProgramArguments"][4:] == [
        *("up", "--data", str(tmp_path / ODD), "--host", "0.0.0.0", "--port", "8750"),
        *("--allow-http", "--backup-dir", str(tmp_path / "old")),
    ]
    assert agent["EnvironmentVariables"]["FLEETMEM_AUDIT_ARCHIVE_DIR"] == str(tmp_path / "sealed")


@pytest.mark.parametrize(
    ("manager", "place", "calls"),
    [
        (
            "systemd",
            ".config/systemd/user/fleetmem.service",
            [*["daemon-reload", "enable", "restart"] * 2, "daemon-reload", "disable"],
        ),
        ("launchd", "Library/LaunchAgents/fleetmem.plist", ["bootstrap", "bootout"] * 2),
    ],
)
def test_it_is_installed_changed_and_removed(env, tmp_path, manager, place, calls):
    file = tmp_path / place
    for port in ("8751", "8752"):
        fleetmem(env, "service", "install", "--manager", manager, "--port", port)
        assert port in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    assert "Removed" in fleetmem(env, "service", "remove", "--manager", manager).stdout
    assert "No service" in fleetmem(env, "service", "remove", "--manager", manager).stdout
    made = (tmp_path / "calls").read_text().replace("--user ", "").splitlines()
    assert [call.split()[0] for call in made] == calls

    file.write_text("Mine.")
    for action in ("install", "remove"):
        assert "leaves it alone" in fleetmem(env, "service", action, "--manager", manager, status=1).stderr
    assert file.read_text() == "Mine."


def test_without_a_running_systemd_the_cause_is_given_and_the_unit_can_be_removed(env, tmp_path):
    (tmp_path / "systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n")
    assert "connect to bus" in fleetmem(env, "service", "install", "--manager", "systemd", status=1).stderr
    assert "Removed" in fleetmem(env, "service", "remove", "--manager", "systemd").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "--allow-http"),
        (["--backup-keep", "3"], "--backup-dir"),
        (["--backup-dir", "old", "--backup-keep", "0"], "FLEETMEM_BACKUP_KEEP"),
        (["--backup-dir", "old", "--backup-recipient", "age1"], "public key"),
        (["--backup-dir", "systemctl/below-a-file"], "cannot be used"),
    ],
)
def test_what_up_would_refuse_is_not_installed(env, tmp_path, options, cause):
    assert cause in fleetmem(env, "service", "install", *options, status=1).stderr
    assert not list(tmp_path.rglob("fleetmem.*"))
