"""Changes another program's configuration file."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from fleetmem_contracts.errors import FleetmemError
from fleetmem_supervisor.durable import write_private

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Edit:
    """Worked out before anything is written, so that one bad file leaves all of them as they were."""

    file: Path
    content: bytes | None
    """None when nothing would change."""

    @classmethod
    def of(cls, file: Path, change: Callable[[str], str]) -> "Edit":
        """The file keeps its encoding and its line ends."""
        try:
            before = file.read_bytes() if file.exists() else b""
            mark = next((mark for mark in _MARKS if before.startswith(mark)), b"")
            encoding = _MARKS.get(mark, "utf-8")
            text = before.removeprefix(mark).decode(encoding, "surrogateescape")
            after = change(text.replace("\r\n", "\n")).replace("\n", "\r\n" if "\r\n" in text else "\n")
            return cls(file, None if after == text else mark + after.encode(encoding, "surrogateescape"))
        except (OSError, ValueError, RecursionError, TOMLKitError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise FleetmemError(
                "invalid", f"{file} cannot be read ({cause}), so nothing was changed."
            ) from None

    def apply(self) -> None:
        """It may now hold a key, so it becomes private. A link stays a link."""
        if self.content is None:
            return
        try:
            target = self.file.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            write_private(target, self.content)
        except OSError as error:
            raise FleetmemError("unavailable", f"{self.file} cannot be written ({error.strerror}).") from None
