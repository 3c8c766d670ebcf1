"""The time and peak memory of `fleetmem import`: `python -m bench.importing [--stand-in] [--rows N ...]`.

The rows are generated, and one in ten is superseded by a row half the file away. Embeddings come from a fake
endpoint, so the time leaves the model out.
"""

import argparse
import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from bench.figures import Figures
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import FLEETMEM, Installation
from tests.support.loopback import Handler, LoopbackServer


def _rows(count: int) -> Iterator[tuple[int, str, str]]:
    for n in range(count):
        text = f"Service {n % 997} moved job {n} to pool {n % 31} after its queue grew too long overnight."
        yield n, text, "" if n % 10 else str((n + count // 2) % count | 1)


def _json(count: int) -> Iterator[str]:
    yield '{"version": 2, "captures": ['
    for n, text, successor in _rows(count):
        row = {"id": str(n), "content": text, "created_at": 1_767_225_600_000 + n, "superseded_by": successor}
        yield ("," if n else "") + json.dumps(row)
    yield "]}"


def _csv(count: int) -> Iterator[str]:
    yield "id,content,superseded_by\n"
    yield from (f"{n},{text},{successor}\n" for n, text, successor in _rows(count))


def _markdown(count: int) -> Iterator[str]:
    return (f"- {text}\n" for _, text, _ in _rows(count))


_FORMATS = {"json": _json, "csv": _csv, "md": _markdown}


class _StandIn(Handler):
    """Answers as a gateway that stored everything, so that the command alone is measured."""

    def do_POST(self) -> None:
        given = json.loads(self.body())
        stored = {"status": "stored", "trust": "asserted", "redactions": {}}
        answer = {
            "space": given["space"],
            "results": [stored | {"id": f"m_{secrets.token_hex(18)}"} for _ in given.get("items", ())],
            "supersessions": [{"status": "superseded"} for _ in given.get("supersessions", ())],
        }
        self.reply(200, json.dumps(answer).encode())


def _measure(figures: Figures, path: Path, count: int, env: Mapping[str, str]) -> None:
    began = time.perf_counter()
    command = [*FLEETMEM, "import", str(path), "--json", "--space", path.name]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        assert process.stdout
        result = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    if result.get("stored") != count:
        raise SystemExit(f"Not every row went in: {result}")
    figures.add(f"{path.name}, peak memory of the command", usage.ru_maxrss * 1024 / 1e6, "MB")
    figures.add(f"{path.name}, processor time of the command", usage.ru_utime + usage.ru_stime, "s")
    figures.add(f"{path.name}, elapsed", time.perf_counter() - began, "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", choices=list(_FORMATS), nargs="+", default=list(_FORMATS))
    parser.add_argument("--stand-in", action="store_true", help="Send to a gateway that stores nothing.")
    given, figures = parser.parse_args(), Figures()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if given.stand_in:
            url = stack.enter_context(LoopbackServer(_StandIn)).origin
            env = {**os.environ, "FLEETMEM_URL": url, "FLEETMEM_KEY": "unused"}
        else:
            fake = stack.enter_context(FakeEmbeddings(dimension=16))
            env = stack.enter_context(Installation(folder / "data", fake.environment)).environment()
        for suffix in given.formats:
            for count in given.rows:
                path = folder / f"{count}-rows.{suffix}"
                with path.open("w") as file:
                    file.writelines(_FORMATS[suffix](count))
                _measure(figures, path, count, env)


if __name__ == "__main__":
    main()
