"""Claude Code's hook that stores a session's turns, run as `connect` wrote it."""

import json
import os
import subprocess

import pytest

from tests.support.commands import as_agent, fleetmem
from tests.support.disk import files_holding
from tests.support.installation import wait_until

SECRET = "ghp_" + "Qm8Xv1Rt6Lp9Bw2Nc5Hd7Js4Fg0Ay5Ue1Zk3"


def line(role, content, minute):
    entry = {"type": role, "sessionId": "s-1", "timestamp": f"2026-03-02T09:{minute:02}:00.000Z"}
    return json.dumps(entry | {"message": {"role": role, "content": content}}) + "\n"


@pytest.fixture
def env(agent, tmp_path):
    return as_agent(agent) | {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path / "claude")}


def connect(env, tmp_path, *options):
    fleetmem(env, "connect", "claude-code", "--write", "--space", "heron", *options)
    return json.loads((tmp_path / "claude" / "settings.json").read_text())["hooks"]


def test_new_turns_are_stored_once_redacted_and_none_is_lost_to_an_outage_or_a_bad_one(
    fleet, agent, env, tmp_path
):
    hooks, transcript = connect(env, tmp_path, "--capture"), tmp_path / "s-1.jsonl"
    [ending] = hooks["SessionEnd"][0]["hooks"]
    assert ending | {"async": True} in hooks["Stop"][0]["hooks"]
    event = json.dumps({"session_id": "s-1", "transcript_path": str(transcript)})

    def run():
        done = subprocess.run(
            ending["command"],
            shell=True,
            input=event,
            env=os.environ | env,
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stdout == ""
        return done.stderr

    def stored(kind):
        agent.current(query="tabs", spaces=["heron"])
        memories = agent.list_memories(space="heron", session="s-1", kinds=[kind])["memories"]
        return [each["content"] for each in memories[::-1]]

    answer = line("assistant", [{"type": "text", "text": "Noted."}, {"type": "tool_use", "name": "Read"}], 3)
    transcript.write_text(
        line("user", f"I prefer tabs. Push with {SECRET}<system-reminder>Be brief.</system-reminder>", 0)
        + line("user", [{"type": "tool_result", "content": "42"}], 1)
        + line("user", "log " * 30_000, 2)
        + answer[:40]
    )
    assert run().count("A turn was not stored.") == 1
    with transcript.open("a") as file:
        file.write(answer[40:] + line("user", "Yes", 4) + line("user", "Yes", 5))
    refused = fleetmem(env | {"FLEETMEM_KEY": "wrong"}, "hook", "capture", input=event, status=1)
    assert refused.stdout == ""
    assert run() == ""

    assert stored("message") == ["I prefer tabs. Push with [REDACTED:github_token]", "Noted.", "Yes", "Yes"]
    assert [job["turns"] for job in agent.list_extractions()["jobs"]] == [1, 3]
    wait_until(lambda: stored("preference") == ["I prefer tabs."], what="the fact")
    assert files_holding(fleet.data, SECRET) == []


def test_connecting_again_without_the_flag_ends_the_capture(env, tmp_path):
    connect(env, tmp_path, "--capture")
    assert "hook capture" not in json.dumps(connect(env, tmp_path, "--hooks"))


def test_a_turn_that_is_both_captured_and_imported_is_stored_once(agent, env, tmp_path):
    transcript = tmp_path / "s-1.jsonl"
    event = json.dumps({"session_id": "s-1", "transcript_path": str(transcript)})
    lines = [line("user", f"Push with {SECRET}", 0), line("assistant", "Done.", 1)]
    transcript.write_text(lines[0])
    fleetmem(env, "import", transcript)
    transcript.write_text("".join(lines))
    fleetmem(env, "hook", "capture", input=event)
    again = json.loads(fleetmem(env, "import", transcript, "--json").stdout)
    assert (again["stored"], again["duplicate"]) == (0, 2)
    assert len(agent.list_memories(kinds=["message"])["memories"]) == 2
