"""Real OpenSearch, from conda-forge. That build has no security plugin, so it has no users and no TLS."""

import json
import os
import pwd
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.installation import free_port
from tests.support.programs import installed
from tests.support.servers.process import Process, answers

VERSION = "3.5.0"


@contextmanager
def opensearch(logs):
    """A process with a `url`, launched but perhaps not ready yet."""
    prefix = installed(f"opensearch={VERSION}")
    home = prefix / "libexec" / "opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    port = free_port()
    # It refuses to run as root, and another user cannot enter pytest's folders.
    with tempfile.TemporaryDirectory(prefix="fleetmem-opensearch-") as temporary:
        folder = Path(temporary)
        _configure(home, folder, port)
        user = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, *folder.rglob("*")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder),
        }
        url = f"http://127.0.0.1:{port}"
        process = Process(
            "opensearch",
            [home / "bin" / "opensearch"],
            logs,
            lambda: answers(f"{url}/_cluster/health?wait_for_status=yellow&timeout=1s"),
            env=environment,
            cwd=folder,
            **user,
        )
        process.url = url
        try:
            process.launch()
            yield process
        finally:
            process.kill()


def _configure(home, folder, port):
    config = Path(shutil.copytree(home / "config", folder / "config"))
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (config / "opensearch.yml").write_text(json.dumps(settings))
    options = (config / "jvm.options").read_text().replace("logs/", f"{folder}/")
    # The collector and the compiler that cost least on a small, busy machine.
    options = options.replace("UseG1GC", "UseSerialGC")
    (config / "jvm.options").write_text(f"{options}\n-Xms512m\n-Xmx512m\n-XX:TieredStopAtLevel=1\n")
