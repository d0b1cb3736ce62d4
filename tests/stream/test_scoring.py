import pytest

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.sentiment import Passage
from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Notice, Rejection
from brandpulse.stream.scoring import post_batches, with_tracked_brands
from tests.support import post


def test_an_input_with_only_rejected_records_is_an_error():
    broken = Rejection("not JSON", "file:1", b"{")
    assert list(post_batches([[Notice("like"), broken], [post(1, "hello")]])) == [[post(1, "hello")]]
    with pytest.raises(BrandpulseError, match="No record"):
        list(post_batches([[broken]]))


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
