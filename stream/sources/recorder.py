"""Keeps a source's messages in a JSON Lines file that `replay` reads."""

import gzip
import os
from collections.abc import Sequence
from pathlib import Path

from brandpulse.stream.errors import BrandpulseError


class Recorder:
    """Appends, so that a restart carries on in the same file. A name that ends in .gz is compressed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_compressed = path.suffix == ".gz"
        # A crash may have cut the last line, which must not spoil the next one.
        self._append(b"\n" if path.is_file() and path.stat().st_size else b"")

    def write(self, messages: Sequence[bytes]) -> None:
        self._append(b"".join(message + b"\n" for message in messages))

    def _append(self, lines: bytes) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(gzip.compress(lines, 6) if self._is_compressed else lines)
                file.flush()
                if self._path.is_file():
                    os.fsync(file.fileno())
        except OSError as error:
            raise BrandpulseError(f"cannot record to {self._path}: {error.strerror}") from None
