"""Programs for working on fleetmem. None of them is installed."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
