from itertools import chain, count, islice, repeat

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.batches import (
    BATCH_CHARACTERS,
    BATCH_SIZE,
    LARGEST_BATCH,
    full_batches,
    is_full,
    prompt_batches,
)
from brandpulse.stream.formats.limits import MAX_TEXT
from brandpulse.stream.post import Post, Rejection


@pytest.mark.parametrize("batched", [full_batches, prompt_batches])
@pytest.mark.parametrize("total", [0, 7, 1000])
def test_every_item_comes_in_order_before_the_error(batched, total):
    def items():
        yield from range(total)
        raise BrandpulseError("unreadable")

    batches = []
    with pytest.raises(BrandpulseError, match="unreadable"):
        batches.extend(batched(items(), 7))
    assert list(chain.from_iterable(batches)) == list(range(total))
    assert all(0 < len(batch) <= 7 for batch in batches)


@pytest.mark.parametrize(("seconds", "size"), [(0.01, LARGEST_BATCH), (0.5, 2 * BATCH_SIZE), (9, BATCH_SIZE)])
def test_a_batch_grows_when_the_last_was_taken_quickly(monkeypatch, seconds, size):
    monkeypatch.setattr("time.perf_counter", count(step=seconds).__next__)
    batches = islice(full_batches(repeat(Post("x", "1", "a"))), 2)
    assert list(map(len, batches)) == [BATCH_SIZE, size]


def test_a_pipe_is_read_at_most_a_batch_ahead():
    items = iter(range(10**6))
    batches = prompt_batches(items, 10)
    next(batches)
    batches.close()
    assert next(items) <= 20


@pytest.mark.parametrize("batched", [full_batches, prompt_batches])
@pytest.mark.parametrize(
    "item", [Post("x", "1", "a" * MAX_TEXT), Rejection("bad", "file:1", b"a" * MAX_TEXT)]
)
def test_long_records_fill_a_batch_sooner(batched, item):
    batches = list(batched([item] * 100))
    assert sum(map(len, batches)) == 100
    assert max(map(len, batches)) == BATCH_CHARACTERS // MAX_TEXT + 1
    assert is_full(max(batches, key=len))
