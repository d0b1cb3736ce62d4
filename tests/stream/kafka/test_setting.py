import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.setting import parse_setting


@pytest.mark.parametrize(
    ("setting", "address", "protocol"),
    [
        ("localhost", "localhost:9092", "PLAINTEXT"),
        (" one:1, two.example:2\n", "one:1,two.example:2", "PLAINTEXT"),
        ("PLAINTEXT://[::1]:9094/", "[::1]:9094", "PLAINTEXT"),
        ("kafkas://one:1", "one:1", "SSL"),
        ("kafka://me:secret@one:1", "one:1", "SASL_PLAINTEXT"),
        ("kafkas://me:secret@one:1,two:2?mechanism=SCRAM-SHA-256", "one:1,two:2", "SASL_SSL"),
    ],
)
def test_the_forms_of_the_setting(setting, address, protocol):
    parsed = parse_setting(setting)
    assert (parsed.address, parsed.security["security_protocol"]) == (address, protocol)
    assert "secret" not in repr(parsed)


def test_the_prefix_names_the_topics_and_the_group():
    assert parse_setting("one").inputs == ("brandpulse.tweets", "brandpulse.comments")
    parsed = parse_setting("one?prefix=staging")
    assert (parsed.group, parsed.topic("scored")) == ("staging", "staging.scored")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("http://one:1", "starts with kafka://"),
        ("one:99999", "port from 1 to 65535"),
        ("one:1,", "not a host name"),
        ("one?partitions=0", "partitions"),
        ("one?mechanism=GSSAPI", "mechanism"),
        ("one?password=hunter2", "its only options"),
        ("one?cafile=ca.pem", "need kafkas://"),
        ("kafkas://one?cafile=absent.pem", "absent.pem"),
        ("kafkas://me:hunter2@more@one:1", "percent-encode"),
        ("kafkas://me:hunter2", "port"),
    ],
)
def test_a_wrong_setting_is_explained_and_not_quoted(setting, cause):
    with pytest.raises(BrandpulseError, match=cause) as raised:
        parse_setting(setting)
    assert "hunter2" not in str(raised.value)


@given(st.text("@/:?#%&=,[] a1"), st.text("@/:?#%&=,[] a1"))
def test_a_password_that_is_not_encoded_never_shows(before, after):
    try:
        shown = parse_setting(f"kafka://me:{before}hunter2{after}@one:1").address
    except BrandpulseError as error:
        shown = str(error)
    assert "hunter2" not in shown
