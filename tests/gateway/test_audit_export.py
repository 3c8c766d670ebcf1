"""An export is verified with only its records, a checkpoint and the public key."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fleetmem_cli.main import main
from fleetmem_contracts.audit.records import canonical, sha256


def fleetmem(*words, url="http://127.0.0.1:1", key="none"):
    return CliRunner().invoke(main, list(map(str, words)), env={"FLEETMEM_URL": url, "FLEETMEM_KEY": key})


@pytest.fixture(scope="module")
def reviewer(fleet):
    agent = fleet.agent(role="reviewer")
    agent.remember_many(items=[{"content": f"Note {number}."} for number in range(8)])
    return agent


@pytest.fixture(scope="module")
def exported(reviewer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "trail"
    result = fleetmem("audit", "export", folder, url=reviewer.url, key=reviewer.key)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "trail")


def verify(folder, *more):
    files = ("--checkpoint", folder / "checkpoint.json", "--public-key", folder / "public.key")
    result = fleetmem("audit", "verify", folder / "records.jsonl", *files, *more, "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code == 0) == answer.get("ok", False)
    return answer


def rehashed(records):
    """As someone would who knows the format and lacks the signing key."""
    previous = "0" * 64
    for number, record in enumerate(records, 1):
        record = record | {"number": number, "previous": previous, "hash": None}
        previous = sha256(canonical(record))
        yield record | {"hash": previous}


def edited(records):
    return [*records[:3], records[3] | {"principal": "someone-else"}, *records[4:]]


def test_an_untouched_export_verifies(folder):
    answer = verify(folder)
    assert answer["ok"]
    assert answer["records"] == json.loads((folder / "checkpoint.json").read_text())["records"] > 8


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_again_on_windows_verifies(folder, encoding):
    for path in folder.iterdir():
        path.write_text(path.read_text() + "\n", encoding, newline="\r\n")
    assert verify(folder)["ok"]


@pytest.mark.parametrize(
    ("change", "kind", "number"),
    [
        (edited, "record_edited", 4),
        (lambda records: records[:3] + records[4:], "record_misplaced", 4),
        (lambda records: [*records[:3], records[4], records[3], *records[5:]], "record_misplaced", 4),
        (lambda records: records[3:], "record_misplaced", 1),
        (lambda records: records[:5], "tail_cut", 6),
        (lambda records: [], "tail_cut", 1),
        (lambda records: rehashed(edited(records)), "checkpoint_differs", None),
        (lambda records: rehashed([*records, records[-1]]), "tail_unsigned", None),
        (lambda records: [*records, "nonsense"], "unreadable", None),
    ],
)
def test_a_change_to_the_records_is_found_and_placed(folder, change, kind, number):
    file = folder / "records.jsonl"
    records = change([json.loads(line) for line in file.read_text().splitlines()])
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    problem = verify(folder)["problems"][0]
    assert problem["kind"] == kind
    assert number in (None, problem["record"])


def test_a_checkpoint_cannot_be_edited_or_signed_by_another_key(folder, exported):
    checkpoint = json.loads((folder / "checkpoint.json").read_text())
    (folder / "checkpoint.json").write_text(json.dumps(checkpoint | {"records": 5}))
    assert verify(folder)["problems"][0]["kind"] == "checkpoint_invalid"
    shutil.copy(exported / "checkpoint.json", folder)
    (folder / "public.key").write_text(Ed25519PrivateKey.generate().public_key().public_bytes_raw().hex())
    assert verify(folder)["problems"][0]["kind"] == "checkpoint_invalid"


def test_a_checkpoint_that_was_kept_shows_an_older_export_to_be_short(folder, reviewer):
    (folder / "kept.json").write_text(json.dumps(reviewer.audit_checkpoint()))
    assert verify(folder, "--checkpoint", folder / "kept.json")["problems"][0]["kind"] == "tail_cut"


@pytest.mark.parametrize("name", ["checkpoint.json", "public.key"])
def test_a_file_of_the_wrong_kind_is_named(folder, name):
    (folder / name).write_bytes(b"\x89PNG")
    assert name in verify(folder)["detail"]


def test_an_export_replaces_nothing(folder, reviewer):
    before = (folder / "records.jsonl").read_bytes()
    assert "not empty" in fleetmem("audit", "export", folder, url=reviewer.url, key=reviewer.key).output
    assert (folder / "records.jsonl").read_bytes() == before


def test_the_documented_format_is_enough_to_verify_an_export(folder):
    page = (Path(__file__).parents[2] / "docs/audit.md").read_text()
    program = [sys.executable, "-c", page.partition("```python\n")[2].partition("```")[0]]
    subprocess.run(program, cwd=folder.parent, check=True)
    records = folder / "records.jsonl"
    records.write_text(records.read_text().replace('"number":4', '"number":5'))
    assert b"AssertionError" in subprocess.run(program, cwd=folder.parent, capture_output=True).stderr
