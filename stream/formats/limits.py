"""How large an input may be, and what is said of a record that cannot be read."""

import re

from brandpulse.stream.post import Rejection

# A page of 500 X posts with every expansion is about 3 MB.
MAX_RECORD = 32 * 2**20
# The longest post that a supported network allows is Facebook's, at 63,206 characters.
MAX_TEXT = 100_000
MAX_NAME = 2_048
MAX_COUNT = 10**12
# Unlike every other format, a workbook is held in memory.
MAX_WORKBOOK = 1024 * 2**20
# A rejection has to fit in one Kafka record.
MAX_RAW = 512 * 2**10

TOO_LARGE = f"the record is over the limit of {MAX_RECORD // 2**20} MiB"
TOO_DEEP = "the JSON is nested too deeply"
UNDECODABLE = "the bytes are not valid UTF-8, or not in the file's encoding; name it with --encoding"
_ADVICE = re.compile(r"; [a-z ]+ --[a-z]+(?: [\w.=]+)?$")


class BadRecordError(Exception):
    """One record cannot be read, and the others go on. The message is the rejection's reason."""


def rejection(reason: object, position: str, raw: str | bytes) -> Rejection:
    if isinstance(raw, str):
        raw = raw[:MAX_RAW].encode(errors="surrogateescape")
    return Rejection(printable(str(reason)), printable(position), raw[:MAX_RAW])


def without_advice(reason: str) -> str:
    """A reason may end with a semicolon and the flag that would help, which only a file's reader has."""
    return _ADVICE.sub("", reason)


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def quoted(value: object) -> str:
    """A value as a message shows it."""
    text = str(value)
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'
