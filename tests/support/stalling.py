import os
import signal
from contextlib import contextmanager


@contextmanager
def stopped(pid):
    """Pauses a process of the test's own installation."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)
