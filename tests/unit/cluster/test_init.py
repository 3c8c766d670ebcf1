"""`fleetmem cluster init`."""

import json

import pytest
from click.testing import CliRunner

from fleetmem_bus.permissions import SERVICES
from fleetmem_cli.main import main
from fleetmem_runtime.process import service_names
from tests.support.deployment import compose_services, variables_in


def init(folder, *options):
    return CliRunner().invoke(main, ["cluster", "init", str(folder), *map(str, options)])


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_every_service_has_permissions_and_a_container():
    assert set(service_names()) == set(SERVICES) == compose_services().keys() - {"setup"}


def test_no_two_users_and_no_two_clusters_share_a_secret(tmp_path):
    secrets = []
    for name in ("a", "b"):
        assert init(tmp_path / name).exit_code == 0
        held = json.loads((tmp_path / name / "secrets.json").read_text())
        secrets += [held["hash_key"], *held["passwords"].values()]
    assert len(set(secrets)) == len(secrets) > 2 * len(SERVICES)
    assert (tmp_path / "a").stat().st_mode & 0o077 == 0


def test_running_it_again_keeps_the_secrets_and_replaces_only_a_removed_password(tmp_path):
    init(tmp_path)
    before = contents(tmp_path)
    init(tmp_path)
    assert contents(tmp_path) == before
    held = json.loads(before[tmp_path / "secrets.json"])
    del held["passwords"]["nats/ingest"]
    (tmp_path / "secrets.json").write_text(json.dumps(held), "utf-8-sig")
    init(tmp_path)
    changed = {file.name for file, content in contents(tmp_path).items() if content != before[file]}
    assert changed == {"secrets.json", "ingest.env", "nats.conf"}


def test_a_moving_installation_brings_its_hash_key_which_then_never_changes(tmp_path):
    file, folder = tmp_path / "hash.key", tmp_path / "secrets"
    file.write_text("ab" * 32 + "\r\n")
    init(folder, "--hash-key", file)
    assert variables_in(folder / "ingest.env")["FLEETMEM_HASH_KEY"] == "ab" * 32
    for text, complaint in [("cd" * 32, "another hash key"), ("short", "not a hash key")]:
        file.write_text(text)
        assert complaint in init(folder, "--hash-key", file).output


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_text("{")])
def test_lost_secrets_are_never_replaced_in_silence(tmp_path, damage):
    init(tmp_path)
    damage(tmp_path / "secrets.json")
    before, result = contents(tmp_path), init(tmp_path)
    assert (result.exit_code, "secrets.json" in result.output, contents(tmp_path)) == (1, True, before)
