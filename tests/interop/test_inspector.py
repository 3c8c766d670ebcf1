"""The MCP Inspector's command line, which is built on the TypeScript SDK."""

import json
import os
import subprocess

import pytest

from tests.support.programs import installed

INSPECTOR = "@modelcontextprotocol/inspector@2.12.0"


@pytest.fixture(scope="module")
def inspector(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspector")
    env = os.environ | {"PATH": f"{installed('nodejs=22') / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, INSPECTOR]
    subprocess.run(install, env=env, check=True, timeout=600)

    def run(agent, era, *words):
        command = [
            folder / "node_modules/.bin/mcp-inspector",
            "--cli",
            f"{agent.url}/mcp",
            "--transport",
            "http",
        ]
        options = ["--header", f"Authorization: Bearer {agent.key}", "--protocol-era", era]
        done = subprocess.run(
            [*command, *options, *words],
            env=env | {"HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_lists_and_calls_the_tools(inspector, agent, era):
    def call(name, *arguments):
        words = ("--method", "tools/call", "--tool-name", name, "--tool-arg", *arguments)
        return inspector(agent, era, *words)["structuredContent"]

    listed = inspector(agent, era, "--method", "tools/list")["tools"]
    assert {"remember", "recall"} <= {tool["name"] for tool in listed}
    stored = call("remember", "content=Canary label is plum-4471-q", 'tags=["canary"]')
    [hit] = call("recall", "query=plum-4471-q", "limit=5")["hits"]
    assert (hit["id"], hit["tags"]) == (stored["id"], ["canary"])
