import json
from pathlib import Path

import pytest

from fleetmem_cli.commands import __file__ as commands_file
from fleetmem_contracts.operations import registry
from tests.support.commands import as_agent, fleetmem


def test_every_operation_is_a_command_in_both_spellings():
    listed = fleetmem({}, "--help").stdout
    for name in registry():
        assert f"\n  {name.replace('_', '-')} " in listed
        assert "--json" in fleetmem({}, name, "--help").stdout
    for module in Path(commands_file).parent.glob("[a-z]*.py"):
        assert f"\n  {module.stem.replace('_', '-')} " in listed


def test_arguments_arrive_by_position_by_option_and_on_standard_input(agent):
    env = as_agent(agent)
    options = ("--tag", "a,b", "--tags", "c", "--metadata", '{"n": 1}', "--importance", "0.9", "--json")
    piped = "Zoë's runner\r\nis amber.\r\n".encode("utf-16")
    stored = json.loads(fleetmem(env, "remember", *options, input=piped).stdout)
    revised = json.loads(fleetmem(env, "revise", "--id", stored["id"], "{}", "--json").stdout)
    old = agent.get_memory(id=stored["id"])
    assert (old["content"], old["importance"]) == ("Zoë's runner\nis amber.", 0.9)
    assert (old["tags"], old["metadata"], old["superseded_by"]) == (["a,b", "c"], {"n": 1}, revised["id"])


def test_a_write_prints_its_own_id_first_and_near_only_if_there_is_one(agent):
    first, second = (
        fleetmem(as_agent(agent), "remember", f"The staging database is Postgres {version}.").stdout
        for version in (14, 17)
    )
    assert first.startswith("id: m_")
    assert "near" not in first
    assert second.startswith("id: m_")
    assert f"near:\n- {first.splitlines()[0]}" in second


def test_stored_text_cannot_control_the_terminal_or_forge_a_line(agent):
    nasty = "canary \x1b[2J\x9b31m\x07\u202e\rx\n- forged"
    stored = agent.remember(content=nasty, tags=[nasty], about=nasty, metadata={nasty: nasty})
    for words in (["recall", "canary", "--explain"], ["list-memories"], ["get-memory", stored["id"]]):
        for output in (fleetmem(as_agent(agent), *words, *form).stdout for form in ([], ["--json"])):
            assert "canary \\u001b[2J" in output
            assert all(line.isprintable() and not line.startswith("- forged") for line in output.split("\n"))


def test_a_failure_exits_non_zero_and_says_why(agent):
    env = as_agent(agent)
    refused = fleetmem(env, "create-key", "bob", "reader", "--json", status=1)
    assert json.loads(refused.stdout)["code"] == "forbidden"
    assert "needs the role admin" in refused.stderr
    partly = fleetmem(env, "remember_many", input='{"content": "kept"}\n\n{"content": ""}\n', status=1)
    assert "status: stored" in partly.stdout
    assert "code: invalid" in partly.stdout
    assert "line 3" in fleetmem(env, "remember-many", input="{}\n\n{", status=1).stderr
    assert "quotes" in fleetmem(env, "remember", "two", "words", status=2).stderr


@pytest.mark.parametrize(
    ("variable", "command"),
    [("NATS_PORT", "whoami"), ("NATS_PORT", "doctor"), ("MAX_TAGS", "import - --dry-run")],
)
def test_a_bad_setting_is_named(variable, command):
    name = f"FLEETMEM_{variable}"
    assert f"Error: {name}: " in fleetmem({name: "many"}, *command.split(), input="", status=1).stderr


@pytest.fixture
def local(fleet):
    if not (fleet.data / "instance.json").exists():
        pytest.skip("The shared installation is not a `fleetmem up`.")
    return {"FLEETMEM_DATA": str(fleet.data)}


def test_local_commands_use_the_agent_key_and_the_admin_key_only_for_administration(local):
    assert "principal: agent\n" in fleetmem(local, "whoami").stdout
    assert "key: fmk_default_" in fleetmem(local, "create-key", "bob", "reader").stdout


def test_local_keys_go_to_no_other_url(fleet, local, dead_url):
    fleetmem(local | {"FLEETMEM_URL": fleet.url.replace("127.0.0.1", "localhost")}, "whoami")
    elsewhere = local | {"FLEETMEM_URL": dead_url}
    assert "set FLEETMEM_KEY" in fleetmem(elsewhere, "whoami", status=1).stderr


def test_doctor_passes_a_working_installation_and_names_what_is_wrong(local, tmp_path):
    def last_check(env, status):
        check = json.loads(fleetmem(env, "doctor", "--json", status=status).stdout)["checks"][-1]
        return check["check"], check["status"]

    assert last_check(local, 0) == ("recall", "ok")
    assert last_check(local | {"FLEETMEM_KEY": "wrong"}, 1) == ("key", "failed")
    assert last_check({"FLEETMEM_DATA": str(tmp_path)}, 1) == ("gateway", "failed")
