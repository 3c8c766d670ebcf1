"""Finds declarations in the source tree, importing only the modules that may hold one."""

import importlib
import re
from collections.abc import Iterator
from types import ModuleType

from tools import ROOT

_PACKAGES = ("contracts/fleetmem*", "libs/*/fleetmem*", "services/*/fleetmem*")


def modules_matching(pattern: str) -> Iterator[ModuleType]:
    for package in (found for where in _PACKAGES for found in sorted(ROOT.glob(where))):
        for path in sorted(package.rglob("*.py")):
            if re.search(pattern, path.read_text(encoding="utf-8"), re.MULTILINE):
                name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
                yield importlib.import_module(name.removesuffix(".__init__"))
