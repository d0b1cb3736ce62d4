"""What our own records carry besides their posts, and how large they are."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError

RUN_HEADER = "brandpulse-run"
BRANDS_HEADER = "brandpulse-brands"
# The ledger of records that name no run.
OUTSIDE_RUN = "outside"

RECORD_BYTES = 128 * 2**10
# The longest line and the largest header together stay under a broker's default limit of 1 MiB.
LINE_BYTES = 760 * 2**10
_HEADER_BYTES = 256 * 2**10
_BRANDS_BYTES = 16 * 2**20
_RUN_CHARACTERS = 64


class Envelope(NamedTuple):
    """The run whose ledger a record adds to, and the brands that its sender tracks, packed."""

    run: str = OUTSIDE_RUN
    brands: bytes = b""

    @classmethod
    def from_headers(cls, headers: Iterable[tuple[str, bytes | None]]) -> "Envelope":
        named = dict(headers)
        run = (named.get(RUN_HEADER) or b"").decode(errors="replace")[:_RUN_CHARACTERS]
        return cls(run or OUTSIDE_RUN, named.get(BRANDS_HEADER) or b"")

    def headers(self) -> list[tuple[str, bytes]]:
        return [(RUN_HEADER, self.run.encode()), (BRANDS_HEADER, self.brands)]


def pack_brands(brands: Sequence[Brand]) -> bytes:
    packed = zlib.compress(msgspec.json.encode(brands)) if brands else b""
    if len(packed) > _HEADER_BYTES:
        raise BrandpulseError(
            f"the brands take {len(packed) // 2**10} KB compressed, and a Kafka record has room for "
            f"{_HEADER_BYTES // 2**10} KB. Define them in the workers' settings only"
        )
    return packed


def unpack_brands(packed: bytes) -> list[Brand]:
    if not packed:
        return []
    try:
        return msgspec.json.decode(zlib.decompressobj().decompress(packed, _BRANDS_BYTES), type=list[Brand])
    except (zlib.error, ValueError, RecursionError, msgspec.DecodeError, BrandpulseError) as error:
        raise BrandpulseError(f"the header {BRANDS_HEADER} cannot be read: {error}") from None


def record_values(lines: bytes, size: int = RECORD_BYTES) -> Iterator[bytes]:
    """Cuts JSON Lines into values of at most `size` bytes. A longer line is a value by itself."""
    start = 0
    while start < len(lines):
        end = lines.rfind(b"\n", start, start + size) + 1 or lines.index(b"\n", start) + 1
        yield lines[start:end]
        start = end
