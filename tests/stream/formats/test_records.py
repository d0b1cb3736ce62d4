import copy
import json
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.formats.limits import MAX_COUNT, MAX_RECORD
from brandpulse.stream.formats.records import decode_record, encode_items
from brandpulse.stream.formats.times import LAST_MS
from brandpulse.stream.post import Deletion, Notice, Post, Rejection
from tests.stream.formats.shapes import EVERY_SHAPE, WRITTEN

times, counts = st.none() | st.integers(0, LAST_MS), st.none() | st.integers(0, MAX_COUNT)
texts = st.text() | st.just(" &amp;lt;\n")
items = st.one_of(
    st.builds(Post, texts, st.text(min_size=1), texts, times, times, st.none() | texts, counts, counts),
    st.builds(Deletion, texts, texts),
    st.builds(Notice, texts),
    st.builds(Rejection, texts, texts, st.binary()),
)


@given(st.lists(items, min_size=1))
def test_our_own_records_come_back_exactly(sent):
    assert decode_record(encode_items(sent), "topic:0:1", received_at=WRITTEN) == sent


def test_a_bad_line_among_our_own_is_rejected_alone():
    good = [Post("x", "1", "&amp;"), Rejection("why", "file:1", b"\xff")]
    *found, bad = decode_record(encode_items([*good, Post("x", "2", "a", followers=-1)]), "p")
    assert found == good
    assert "out of range" in bad.reason


@pytest.mark.parametrize(
    "value",
    [
        None,
        b"",
        b" \n",
        b"null",
        b"hello",
        b"\xff\xfe\x00",
        b"{}",
        b"[" * 10**5,
        b'{"a":' * 10**5,
        b"9" * 10**5,
    ],
    ids=range(10),
)
def test_what_is_no_post_is_one_rejection(value):
    [item] = decode_record(value, "topic:0:1")
    assert (item.position, item.raw) == ("topic:0:1", value or b"")


def test_a_huge_record_is_rejected_in_a_form_that_kafka_takes():
    [item] = decode_record(b" " * (MAX_RECORD + 1), "p")
    assert "32 MiB" in item.reason
    assert len(encode_items([item])) < 10**6


def test_a_post_with_no_id_gets_one_from_its_position():
    value = b'{"text": "a"}\n{"text": "a"}\n'
    first, other, again = (
        [post.id for post in decode_record(value, at)] for at in ("t:0:1", "t:0:2", "t:0:1")
    )
    assert first == again
    assert len({*first, *other}) == 4


def test_the_brokers_time_and_the_zone():
    value = b'{"text": "a", "created_at": "2026-03-03 01:30"}'
    [post] = decode_record(value, "p", WRITTEN + 1, ZoneInfo("Asia/Ho_Chi_Minh"))
    assert (post.created_at, post.received_at) == (WRITTEN, WRITTEN + 1)
    assert decode_record(value, "p", -1)[0].received_at is None


def test_an_ambiguous_date_is_rejected():
    assert "day or the month" in decode_record(b'{"text": "a", "date": "02/03/2026"}', "p")[0].reason


def assert_sound(value):
    found = decode_record(value, "p")
    assert found
    assert decode_record(encode_items(found), "p") == found


@given(st.binary() | st.text('{}[]",:\\ \nadtex1').map(str.encode))
def test_any_bytes_give_sound_items(value):
    assert_sound(value)


def places(document):
    for key in document if isinstance(document, dict) else range(len(document)):
        yield document, key
        if isinstance(document[key], dict | list):
            yield from places(document[key])


@pytest.mark.parametrize("shape", EVERY_SHAPE, ids=range(len(EVERY_SHAPE)))
def test_any_value_in_any_field_gives_sound_items(shape):
    document = copy.deepcopy(shape)
    for holder, key in list(places(document)):
        original = holder[key]
        for odd in (
            None,
            True,
            -1,
            10**30,
            1e400,
            "",
            "\ud83d",
            "²",
            "9" * 5000,
            [],
            [[]],
            [{}],
            {},
            {"a": []},
        ):
            holder[key] = odd
            assert_sound(json.dumps(document).encode())
        if isinstance(holder, dict):
            del holder[key]
            assert_sound(json.dumps(document).encode())
        holder[key] = original


@pytest.mark.parametrize(
    ("value", "ending"),
    [
        (b'{"stars": 5}', 'only "stars"'),
        (b'{"text": {"a": "b"}}', "not a string"),
        (b'{"review": "a", "comment": "b"}', '"comment"'),
        (b'{"text": "caf\xe9"}', "encoding"),
    ],
)
def test_a_rejection_suggests_no_flag(value, ending):
    [item] = decode_record(value, "topic:0:1")
    assert item.reason.endswith(ending)
    assert "--" not in item.reason
