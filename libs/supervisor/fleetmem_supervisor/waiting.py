"""Waits for the kernel to release what a killed process held."""

import time
from collections.abc import Callable

_DYING_SECONDS = 1
"""How long a process that was just killed may take to let go of a lock or a port."""


def wait_until(holds: Callable[[], bool], seconds: float = _DYING_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
