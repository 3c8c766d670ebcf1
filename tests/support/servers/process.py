"""A process that a test starts, and may stop, kill, pause and start again."""

import signal
import subprocess
from pathlib import Path

import httpx

from tests.support.agents import http
from tests.support.installation import START_SECONDS, wait_until


class Process:
    """`ready()` is asked after each start. `options` go to `subprocess.Popen`."""

    def __init__(self, name, command, folder, ready, **options):
        self.name = name
        self.command = [str(part) for part in command]
        self.ready = ready
        self.options = options
        self.log = Path(folder) / f"{name}.log"
        self.log.touch()
        self._popen = None
        self._earlier = 0

    def __enter__(self):
        self.launch()
        try:
            return self.wait_ready()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()

    @property
    def running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def pid(self):
        return self._popen.pid

    def launch(self):
        assert not self.running, f"{self.name} is already running."
        self._earlier = self.log.stat().st_size
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )

    def wait_ready(self):
        def started():
            assert self.running, f"{self.name} exited:\n{self.said()[-4000:]}"
            return self.ready()

        wait_until(started, START_SECONDS, self.name)
        return self

    def said(self):
        """Its output since its last start."""
        with self.log.open("rb") as log:
            log.seek(self._earlier)
            return log.read().decode(errors="replace")

    def signal(self, number):
        if self.running:
            self._popen.send_signal(number)

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.signal(signal.SIGTERM)
        return self._popen.wait(60)

    def kill(self):
        if self.running:
            self._popen.kill()
            self._popen.wait()


def answers(url, **options):
    try:
        return http().get(url, timeout=5, **options).is_success
    except httpx.TransportError:
        return False
