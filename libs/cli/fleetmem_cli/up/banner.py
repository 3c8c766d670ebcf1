"""What `fleetmem up` prints once it is ready."""

import json

from fleetmem_cli.folder import DataFolder, read_key


def banner(url: str, folder: DataFolder) -> str:
    key = read_key(folder.agent_key)
    server = {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {key}"}}
    return f"""
fleetmem is ready.

  MCP URL    {url}/mcp
  Agent key  {key}
  REST docs  {url}/docs
  Data       {folder.path} (the operator's key is in {folder.admin_key.name})

Claude Code:
  claude mcp add --transport http fleetmem {url}/mcp --header "Authorization: Bearer {key}"

Cursor, in ~/.cursor/mcp.json:
  {json.dumps({"mcpServers": {"fleetmem": server}})}

VS Code, in .vscode/mcp.json (keep it out of version control):
  {json.dumps({"servers": {"fleetmem": {"type": "http", **server}}})}

In another terminal:
  fleetmem remember "Deploys are frozen on Fridays."
  fleetmem recall "when can I ship?"

Ctrl-C stops it."""
