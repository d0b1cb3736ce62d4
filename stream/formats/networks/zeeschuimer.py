"""Zeeschuimer wraps what the browser received. Its `timestamp_collected` is not the post's time."""

from brandpulse.stream.formats.limits import BadRecordError, quoted
from brandpulse.stream.formats.networks.base import Found
from brandpulse.stream.formats.values import Document, string


def read_capture(capture: Document) -> Found:
    platform = string(capture["source_platform"])
    if not platform.startswith(("twitter", "x.com", "tiktok")):
        raise BadRecordError(f"Zeeschuimer's captures of {quoted(platform)} are not read, only X and TikTok")
    return [capture["data"]]
