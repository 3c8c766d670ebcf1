"""A process of services under `fleetmem up`: `fleetmem run`, and the first keys."""

import secrets
import sys

import uvloop

from fleetmem_bus import rpc
from fleetmem_cli.folder import DataFolder, read_key, write_private
from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.messages import Answer, Call
from fleetmem_runtime.process import run_services
from fleetmem_runtime.runtime import Runtime

_FOUNDER = Caller(tenant="default", principal="fleetmem", role="operator")


async def _make_first_keys(runtime: Runtime) -> None:
    """Before the gateway starts, so that whoever sees it ready finds the files."""
    if runtime.service != "gateway":
        return
    folder = DataFolder(runtime.settings.data)
    wanted = {
        folder.admin_key: {"principal": "admin", "role": "operator"},
        folder.agent_key: {"principal": "agent", "role": "writer"},
    }
    for file, arguments in wanted.items():
        if not (file.exists() and read_key(file)):
            call = Call(caller=_FOUNDER, request_id=secrets.token_hex(16), arguments=arguments)
            answer = await rpc.ask(runtime.client, "ingest", "create_key", call, Answer, 30)
            write_private(file, f"{answer.result['key']}\n".encode())


if __name__ == "__main__":
    try:
        uvloop.run(run_services(sys.argv[1:], before=_make_first_keys))
    except FleetmemError as error:
        sys.exit(f"Error: {error.detail}")
