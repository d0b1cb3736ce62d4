import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Post
from brandpulse.stream.query.syntax import MAX_DEPTH, MAX_LENGTH, QueryError, parse


@pytest.mark.parametrize(
    ("query", "position", "cause"),
    [
        ("", 1, "empty"),
        ("acme AND (late OR lost", 10, "never closed"),
        ("acme) OR globex", 5, "never opened"),
        ('acme OR "road runner', 9, "quote is never closed"),
        ("acme AND", 6, "must follow AND"),
        ("OR acme", 1, "before OR"),
        ("acme AND OR globex", 10, "before OR"),
        ("acme ()", 7, "before )"),
        ("acme or globex", 6, "capitals"),
        ("acme -cartoon", 6, "NOT"),
        ("acme, globex", 1, "OR between"),
        ("acme|globex", 1, "AND or OR"),
        ("'road runner'", 1, "double quotes"),
        ("*acme", 1, "wildcard"),
        ("a*", 1, "two letters"),
        ("caf\udce9", 4, "not UTF-8"),
        ('"road* runner"', 1, "last word"),
        ("acme AND ...", 10, "no letter"),
        ("acme NEAR late", 6, "NEAR/3"),
        ("acme near/3 late", 6, "NEAR/3"),
        ("acme NEAR/101 late", 6, "up to 100"),
        ("a NEAR/1 b NEAR/1 c", 12, "chained"),
        ("(a AND b) NEAR/1 c", 11, "each side"),
        ("@acme@social.example", 1, "not searched"),
        ("from:acme", 1, "author: or lang:"),
        ("author: acme", 1, "right after"),
        ("acme lang:french", 6, "two-letter"),
        ("acme OR NOT cartoon", 9, "nearly every post"),
        ("x" * 201, 1, "200 characters"),
        pytest.param("(" * 5000 + "acme" + ")" * 5000, MAX_DEPTH + 1, "nest", id="deep"),
        pytest.param("acme OR " * 100_000, MAX_LENGTH + 1, "20,000 characters", id="long"),
    ],
)
def test_a_wrong_query_gets_its_position_and_cause(query, position, cause):
    with pytest.raises(QueryError) as raised:
        parse(query)
    assert str(raised.value).startswith(f"at position {position}: ")
    assert cause in str(raised.value)


def test_a_brand_points_at_the_fault_in_its_query():
    with pytest.raises(BrandpulseError) as raised:
        Brand("acme", "Acme", "acme AND (late")
    assert str(raised.value).splitlines() == [
        'the query of the brand "acme" is wrong at position 10: this bracket is never closed',
        "  acme AND (late",
        "           ^",
    ]


def test_near_binds_before_not_before_and_before_or():
    assert parse("a OR b c NOT d NEAR/1 e") == parse("a OR (b AND c AND (NOT (d NEAR/1 e)))")


def test_words_that_start_like_operators_are_words():
    assert parse("ORACLE ANDROID NOTION NEARBY near") == parse("oracle android notion nearby near")


def test_queries_at_the_limits_work():
    deep = "acme AND (late OR " * MAX_DEPTH + "lost" + ")" * MAX_DEPTH
    wide = " OR ".join(f"shop{number}" for number in range(1500))
    matcher = Matcher([Brand("deep", "Acme", deep), Brand("wide", "Shop", wide)])
    assert matcher.match([Post("test", "1", "acme lost shop7")]) == [{"deep": [(0, 4)], "wide": [(10, 15)]}]


PIECES = [*'()"*@#$_ :-&+', " AND ", " OR ", " NOT ", " NEAR/2 ", "author:", "acme", "hòa", "\u0301", "😡"]
any_text = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=8).map("".join)


@given(any_text, any_text)
def test_any_query_is_refused_or_gives_tidy_spans(query, text):
    with contextlib.suppress(BrandpulseError):
        text = f"{text} {query} #{query}"
        [mentions] = Matcher([Brand("acme", "Acme", query)]).match([Post("test", "1", text)])
        spans = mentions.get("acme", [])
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
        assert all(start < end for start, end in spans)
