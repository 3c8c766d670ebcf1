"""One user, who is not root, serves over TLS with scheduled backups. Another connects. All is on loopback."""

import json
import os
import pty
import shlex
import socket
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
import trustme

from fleetmem_backup.series import Series
from fleetmem_supervisor.folder import DataFolder, read_key
from tests.support.installation import wait_until
from tests.support.team import team_server
from tests.support.tls import AUTHORITY, certificate_files

TEXT = "The canary label is plum-4471-q."
TEAMMATE = """
from fleetmem import Client
with Client() as client:
    client.remember("Staging moved to Postgres 17.", space="room:team")
    print(client.whoami().principal, client.recall("Postgres", spaces=["room:team"]).hits[0].content)
"""


def trusting(authority):
    return ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())


@pytest.fixture(scope="module")
def team():
    with team_server() as running:
        yield running


def test_nothing_runs_as_root_or_listens_beyond_loopback_and_no_key_is_logged(team):
    processes = [psutil.Process(pid) for role, pid in team.server.pids().items() if role != "backup"]
    assert {process.uids().effective for process in processes} == {team.owner.uid} != {0}
    listening = [
        each for process in processes for each in process.net_connections() if each.status == "LISTEN"
    ]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert f"{team.url}/mcp/v2" in team.server.output()
    assert read_key(DataFolder(team.server.data).agent_key) not in team.server.output()
    with pytest.raises(httpx.TransportError):
        httpx.get(f"http://localhost:{team.server.port}/readyz", trust_env=False)


def test_a_second_user_connects_over_tls_with_what_one_command_printed(team):
    said = team.own("add-teammate", "reviewer-1", "--editor", "cursor")
    url, key, _, *words = shlex.split(next(line for line in said.splitlines() if "fleetmem connect" in line))
    mate, env = team.mate, dict(each.split("=", 1) for each in (url, key))
    assert env["FLEETMEM_URL"] == team.url
    assert "set FLEETMEM_CA_FILE" in mate.run(*mate.fleetmem, "doctor", env=env, status=1).stdout

    env["FLEETMEM_CA_FILE"] = mate.give("ca.pem", AUTHORITY.cert_pem.bytes()).name
    assert (
        mate.run(*mate.python, "-c", TEAMMATE, env=env).stdout == "reviewer-1 Staging moved to Postgres 17.\n"
    )

    mate.run(*mate.fleetmem, *words, env=env)
    entry = json.loads((mate.home / ".cursor/mcp.json").read_text())["mcpServers"]["fleetmem"]
    call = {"name": "recall", "arguments": {"query": "Postgres"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    bridge = mate.run(*mate.become, entry["command"], *entry["args"], env=entry["env"], input=request)
    assert "Staging moved to Postgres 17." in bridge.stdout


def test_the_servers_own_commands_need_no_setting(team):
    team.own("remember", TEXT)
    checks = {each["check"]: each["status"] for each in json.loads(team.own("doctor", "--json"))["checks"]}
    assert (checks["certificate"], checks["recall"]) == ("ok", "ok")
    assert '"recall"' in team.own("mcp", input='{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}')


def test_each_name_of_the_certificate_is_answered_and_the_console_cookie_is_secure(team):
    with httpx.Client(verify=trusting(AUTHORITY), trust_env=False, follow_redirects=True) as client:
        hosts = ("memory.example.com", "other.example.com")
        statuses = [client.get(f"{team.url}/readyz", headers={"Host": host}).status_code for host in hosts]
        assert statuses == [200, 403]
        assert "Secure" in client.get(f"{team.url}/console").headers["set-cookie"]


def test_a_renewed_certificate_is_served_without_a_restart_and_a_broken_one_is_not(team):
    def is_served(authority):
        with socket.create_connection(("127.0.0.1", team.server.port), 10) as plain:
            try:
                trusting(authority).wrap_socket(plain, server_hostname="localhost").close()
            except ssl.SSLCertVerificationError:
                return False
        return True

    other = trustme.CA()
    team.owner.give("cert.pem", other.issue_cert("localhost").cert_chain_pems[0].bytes())
    wait_until(lambda: "Kept the old certificate" in team.server.output())
    assert is_served(AUTHORITY)
    for authority in (other, AUTHORITY):
        certificate_files(team.owner.give, authority)
        wait_until(lambda authority=authority: is_served(authority))


def test_a_restart_keeps_the_local_address_and_makes_the_backup_that_is_due(team):
    server, backups, folder = team.server, team.owner.home / "backups", DataFolder(team.server.data)
    team.own("remember", TEXT)
    local, (first,) = server.url, wait_until(lambda: list(backups.glob("*.age")), 60, "the first backup")
    with httpx.Client(verify=trusting(AUTHORITY), trust_env=False) as idle:
        idle.get(f"{team.url}/readyz")
        assert server.stop() == 0
    series = Series.of(backups, read_key(folder.hash_key))
    older, oldest = (series.next_file(datetime.now(UTC) - timedelta(days), encrypted=True) for days in (2, 3))
    first.rename(older)
    oldest.touch()

    screen, terminal = pty.openpty()
    command = [*server.command, "up", "--port", server.port, *server.options]
    server.process = subprocess.Popen([*map(str, command)], env=server.environment(), stdout=terminal)
    os.close(terminal)
    with open(screen) as lines:
        shown = next(line for line in lines if "Agent key" in line)
        wait_until(lambda: not oldest.exists(), 60, "the next backup")
    assert shown.split()[-1] == read_key(folder.agent_key)
    assert folder.instance().url == local
    (newest,) = set(backups.iterdir()) - {older}
    assert older.exists()

    env = {"FLEETMEM_NATS_SERVER": str(server.env["FLEETMEM_NATS_SERVER"])}
    team.own("backup", "restore", newest, "--identity", "backup.key", "--data", "restored", env=env)
    assert any(TEXT.encode() in file.read_bytes() for file in (team.owner.home / "restored").rglob("*.blk"))
