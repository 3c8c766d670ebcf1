"""JSON log lines on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime

from fleetmem_telemetry.tracing import current_trace_id

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries put requests into their messages' arguments, so only the template is kept.
        ours = record.name.startswith("fleetmem")
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage() if ours else str(record.msg).partition("\n")[0][:120],
        }
        if ours:
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if trace_id := current_trace_id():
            line["trace_id"] = trace_id
        if record.exc_info and record.exc_info[1]:
            # An exception's message may quote its input. Its type and stack do not.
            error = record.exc_info[1]
            line["error"] = type(error).__name__
            frames = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames[-8:]]
        return json.dumps(line, default=str)


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in list(logging.root.manager.loggerDict):
        if name.startswith("fleetmem"):
            logging.getLogger(name).setLevel(level.upper())
