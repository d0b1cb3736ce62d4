from contextlib import closing

import pytest

from tests.stream.sources.networks import KEY, Jetstream, MastodonServer, XApi, YouTubeApi


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    names = ("BRANDPULSE_X_TOKEN", "BRANDPULSE_MASTODON_TOKEN", "BRANDPULSE_YOUTUBE_KEY")
    for name in names:
        monkeypatch.setenv(name, KEY)
    return dict.fromkeys(names, KEY)


def _network_fixture(network):
    @pytest.fixture
    def fixture():
        with closing(network()) as running:
            yield running

    return fixture


jetstream = _network_fixture(Jetstream)
mastodon = _network_fixture(MastodonServer)
x_api = _network_fixture(XApi)
youtube = _network_fixture(YouTubeApi)
