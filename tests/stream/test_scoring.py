import pytest

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.sentiment import Passage
from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Notice
from brandpulse.stream.scoring import BATCH_SIZE, post_batches, with_tracked_brands
from tests.support import post


def test_posts_read_before_an_unreadable_file_still_go_out():
    def items():
        yield Notice("like")
        yield from (post(number, "hello") for number in range(BATCH_SIZE + 1))
        raise BrandpulseError("the next file is unreadable")

    batches = post_batches(items(), lambda: False)
    assert [len(next(batches)), len(next(batches))] == [BATCH_SIZE, 1]
    with pytest.raises(BrandpulseError, match="unreadable"):
        next(batches)


def test_labelled_rows_are_marked_as_the_pipeline_would():
    matcher = Matcher([Brand.from_name("Acme"), Brand.from_name("Globex")])
    rows = [
        Passage("Acme wins"),
        Passage("Acme or Globex"),
        Passage("Acme or Globex", [(8, 14)]),
        Passage("Hi"),
    ]
    marked = [(list(row.target), list(row.others)) for row in with_tracked_brands(rows, matcher)]
    assert marked == [([(0, 4)], []), ([], [(0, 4), (8, 14)]), ([(8, 14)], [(0, 4)]), ([], [])]
