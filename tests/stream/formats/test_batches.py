from itertools import chain

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.batches import full_batches, prompt_batches


@pytest.mark.parametrize("batched", [full_batches, prompt_batches])
@pytest.mark.parametrize("count", [0, 7, 1000])
def test_every_item_comes_in_order_before_the_error(batched, count):
    def items():
        yield from range(count)
        raise BrandpulseError("unreadable")

    batches = []
    with pytest.raises(BrandpulseError, match="unreadable"):
        batches.extend(batched(items(), 7))
    assert list(chain.from_iterable(batches)) == list(range(count))
    assert all(0 < len(batch) <= 7 for batch in batches)


def test_a_pipe_is_read_at_most_a_batch_ahead():
    items = iter(range(10**6))
    batches = prompt_batches(items, 10)
    next(batches)
    batches.close()
    assert next(items) <= 20
