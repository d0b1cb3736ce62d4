import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.envelope import RECORD_BYTES, Envelope, pack_brands, record_values, unpack_brands
from tests.support import ACME, GLOBEX


@given(st.lists(st.integers(0, 2 * RECORD_BYTES), max_size=8))
def test_records_hold_whole_lines_and_only_a_single_line_is_oversized(lengths):
    lines = b"".join(b"x" * length + b"\n" for length in lengths)
    values = list(record_values(lines))
    assert b"".join(values) == lines
    assert all(value.endswith(b"\n") for value in values)
    assert all(value.count(b"\n") == 1 for value in values if len(value) > RECORD_BYTES)


def test_headers_carry_the_run_and_the_brands():
    envelope = Envelope.from_headers(Envelope("run", pack_brands([ACME, GLOBEX])).headers())
    assert (envelope.run, unpack_brands(envelope.brands)) == ("run", [ACME, GLOBEX])
    assert Envelope.from_headers([("traceparent", b"1"), ("brandpulse-run", None)]) == Envelope()


@pytest.mark.parametrize(
    "text", [b"[" * 10**5, b" " * 10**8, b'[{"id": "a", "name": "A", "query": "(a"}]'], ids=len
)
def test_a_header_that_is_no_list_of_brands_is_refused(text):
    with pytest.raises(BrandpulseError, match="brandpulse-brands"):
        unpack_brands(zlib.compress(text, 1))
