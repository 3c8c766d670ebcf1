"""The examples for agent frameworks run against a real gateway. Only the model is scripted."""

import json
import subprocess
from pathlib import Path

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from tests.interop.scripted_model import INVENTED, ScriptedModel, filled, is_strict
from tests.support.commands import as_agent
from tests.support.mcp_calls import V2, compact, tools

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".venv/frameworks/bin/python"
TEXT = "The canary label is plum-4471-q."
CALLS = (("remember", {"content": TEXT}), ("recall", {"query": "canary label"}), ("list_memories", {}))


def assert_stored_as_said(agent):
    [memory] = agent.list_memories()["memories"]
    assert (memory["content"], memory["about"], memory["session"]) == (TEXT, None, None)


@pytest.mark.parametrize("options", [(), ("--strict",)], ids=["plain", "strict"])
@pytest.mark.parametrize("example", ["with_openai_agents.py", "with_pydantic_ai.py"])
def test_an_agent_remembers_recalls_and_calls_no_other_host(agent, tmp_path, example, options):
    assert PYTHON.exists(), "Run this through `make test-interop`, which installs the frameworks."
    with ScriptedModel(*CALLS) as model:
        done = subprocess.run(
            [PYTHON, ROOT / "examples" / example, "Note the canary label.", *options],
            env=model.environment | as_agent(agent) | {"HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=180,
        )
    assert done.returncode == 0, done.stderr[-4000:]
    _, recalled, listed = map(json.dumps, json.loads(done.stdout))
    assert TEXT in recalled
    assert TEXT in listed
    assert_stored_as_said(agent)
    assert model.other_requests == []
    if options:
        assert [name for name, tool in model.tools.items() if not tool["strict"]] == []


def converted_by_langchain(agent, path):
    return {
        name: convert_to_openai_tool({"name": name, "parameters": tool["inputSchema"]}, strict=True)[
            "function"
        ]["parameters"]
        for name, tool in tools(agent, path).items()
    }


def test_after_langchains_strict_conversion_plain_schemas_make_a_model_invent_values(agent):
    schemas = converted_by_langchain(agent, V2)
    remembering, listing = filled(schemas["remember"], {}), filled(schemas["list_memories"], {})
    assert remembering["about"] == remembering["session"] == listing["cursor"] == INVENTED


def test_after_langchains_strict_conversion_strict_schemas_need_nothing_invented(agent):
    schemas = converted_by_langchain(agent, f"{V2}?schemas=strict")
    assert all(map(is_strict, schemas.values()))
    _, recalled, listed = (compact(agent, name, **filled(schemas[name], wanted)) for name, wanted in CALLS)
    assert recalled["hits"][0]["content"] == listed["memories"][0]["content"] == TEXT
    assert_stored_as_said(agent)
