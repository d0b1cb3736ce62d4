from contextlib import ExitStack
from datetime import date

import httpx
import pytest

from brandpulse.dashboards.api.server import run_server
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.settings import Campaign
from tests.dashboards.seeding import Feed, said


@pytest.fixture
def serve(store):
    """Starts a server on loopback, and gives a client of its API."""
    campaign = Campaign(brand="acme", name="<b>Spring</b>", start=date(2026, 3, 1), end=date(2026, 3, 3))
    with ExitStack() as stack:

        def start(token=None):
            url = stack.enter_context(
                run_server(Insights(store, campaigns={"spring": campaign}), token=token)
            )
            return stack.enter_context(httpx.Client(base_url=f"{url}/api/", timeout=60))

        yield start


@pytest.fixture
def api(store, serve):
    Feed(store).send(
        said(1, "negative", text="Globex lost it, so I went to @ACME", author="ann"),
        said(2, "neutral", author="bao"),
        said(2, "positive", author="bao", source="bluesky"),
    )
    return serve()
