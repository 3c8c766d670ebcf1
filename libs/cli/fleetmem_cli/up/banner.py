"""What `fleetmem up` prints once it is ready."""

from textwrap import indent

from fleetmem_cli.agents.programs import PROGRAMS
from fleetmem_cli.folder import DataFolder, read_key


def banner(url: str, folder: DataFolder) -> str:
    key = read_key(folder.agent_key)
    snippets = "\n\n".join(
        f"{program.heading()}\n{indent(program.snippet(program.over_http(f'{url}/mcp', key)), '  ')}"
        for program in PROGRAMS.values()
        if not program.is_toml
    )
    return f"""
fleetmem is ready.

  MCP URL    {url}/mcp
  Agent key  {key}
  Console    {url}/console (`fleetmem demo` gives it something to show)
  REST docs  {url}/docs
  Data       {folder.path} (the operator's key is in {folder.admin_key.name})

{snippets}

Or let `fleetmem connect {"|".join(PROGRAMS)} --write` do it.

In another terminal:
  fleetmem remember "Deploys are frozen on Fridays."
  fleetmem recall "can I deploy on a Friday?"

Ctrl-C stops it."""
