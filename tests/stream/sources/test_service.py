import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources.service import Key, checked_url

WEB = ("https", "http")


def test_a_bare_host_is_reached_encrypted():
    assert str(checked_url("social.example", WEB)) == "https://social.example"


@pytest.mark.parametrize(
    "address",
    ["ftp://social.example", "https://", "https://kim:pw@social.example", "a.example:99999", "a:b:c"],
)
def test_a_wrong_address_is_refused(address):
    with pytest.raises(BrandpulseError, match="address"):
        checked_url(address, WEB)


def test_a_key_travels_unencrypted_only_on_loopback():
    key = Key("BRANDPULSE_X_TOKEN", "a token")
    assert checked_url("http://[::1]:8000", WEB, key).port == 8000
    with pytest.raises(BrandpulseError, match="unencrypted"):
        checked_url("http://social.example", WEB, key)
