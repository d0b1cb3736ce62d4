"""A worker's log: one JSON object a line, or plain lines on a terminal."""

import logging
import sys
from datetime import UTC, datetime

import msgspec

_STANDARD_FIELDS = vars(logging.makeLogRecord({})).keys() | {"message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **_details(record),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return msgspec.json.encode(entry, enc_hook=repr).decode()


class PlainFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        details = "".join(f" {name}={value!r}" for name, value in _details(record).items())
        return f"{self.formatTime(record, '%H:%M:%S')} {record.message}{details}"


def configure_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PlainFormatter() if sys.stderr.isatty() else JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    # Faust's services log each step and failure, under the module of their class, and asyncio each request
    # that fails after its caller has stopped. The worker reports once.
    for library in ("asyncio", "faust", "mode", "brandpulse.stream.kafka.agent"):
        logging.getLogger(library).setLevel(logging.CRITICAL)


def _details(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
