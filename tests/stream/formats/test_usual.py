import json
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.plain import Layout, RowContext
from brandpulse.stream.formats.usual import usual_post
from tests.stream.formats.shapes import ESCAPED, ISO, WRITTEN, X_ID

ZONE = ZoneInfo("Asia/Ho_Chi_Minh")
FIELDS = {
    "id": [X_ID, int(X_ID), "7", 0, " a ", "12.0", "1.7E+18", "n/a", "²" * 19],
    "text": [ESCAPED, " tệ\n", "&#32;", ""],
    "created_at": [ISO, WRITTEN // 1000, WRITTEN, "2026-03-02 18:30", "1969-01-01", "", 0, None],
    "author": ["mai", " mai ", " ", "", 7, None],
    "followers": [0, 12, -1, 10**13, 1.5, True, None],
    "language": ["en", "vi-VN", "und", None],
}
values = {field: st.sampled_from(choices) for field, choices in FIELDS.items()}


@settings(max_examples=400)
@given(st.fixed_dictionaries({field: values.pop(field) for field in ("id", "text")}, optional=values))
def test_the_short_cut_gives_the_same_post_or_none(row):
    if post := usual_post(ZONE, json.dumps(row)):
        assert post == Layout(list(row), RowContext(ReadOptions(zone=ZONE))).post(list(row.values()))


def test_it_takes_a_usual_line_and_leaves_one_with_other_fields():
    row = {field: choices[0] for field, choices in FIELDS.items()}
    assert usual_post(ZONE, json.dumps(row)).id == X_ID
    assert usual_post(ZONE, json.dumps(row | {"likes": 3})) is None
