import pytest

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources.x_rules import MAX_RULE_LENGTH, stream_rules


def rules(query, claims=()):
    return [rule.value for rule in stream_rules([Brand("acme", "Acme", query, claims)])]


@pytest.mark.parametrize(
    ("query", "rule"),
    [
        ('"Road Runner"', '"road runner" OR #roadrunner OR @roadrunner'),
        ("AT&T", '"at&t" OR #att OR @att'),
        ("Hòa", '"hòa" OR #hòa OR "hoà" OR #hoà OR "hoa" OR #hoa OR @hoa'),
        ("$acme OR author:AcmeHQ OR author:kim.example", "$acme OR from:acmehq"),
        ("@acme (#late OR #lost) lang:vi", "(@acme (#late OR #lost) lang:vi)"),
        ("@acme NOT (#film OR author:bot)", "(@acme -#film -from:bot)"),
        ("@acme NOT (#film #old)", "(@acme)"),
        ("@acme NOT film*", "(@acme)"),
        ("@acme NEAR/3 #late", "(@acme #late)"),
        ("@acme AND (delay* OR #late)", "(@acme)"),
    ],
)
def test_a_rule_takes_all_that_the_query_matches(query, rule):
    assert rules(query) == [rule]


def test_a_wildcard_in_the_name_is_sent_as_its_stem_with_a_warning(caplog):
    assert rules("@acme* OR (#anvil AND delay*)") == ["@acme OR (#anvil)"]
    assert "no wildcards" in caplog.text


def test_only_claims_that_are_x_ids_become_rules():
    assert rules("", ("1700000000000000001", "a1B2c3D4e5F")) == ["conversation_id:1700000000000000001"]


def test_a_long_list_is_spread_over_rules():
    handles = [f"@shop{number}" for number in range(300)]
    packed = rules(" OR ".join(handles))
    assert max(map(len, packed)) <= MAX_RULE_LENGTH
    assert " OR ".join(packed).split(" OR ") == handles


@pytest.mark.parametrize("query", ["lang:vi", "acme (" + " OR ".join(f"shop{n}" for n in range(99)) + ")"])
def test_what_x_cannot_take_is_refused(query):
    with pytest.raises(BrandpulseError, match="--rule"):
        rules(query)
