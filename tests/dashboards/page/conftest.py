import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from brandpulse.dashboards.api.server import run_server
from tests.support import require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Playwright holds this thread's event loop, so it must not outlast its tests."""
    chromium = require("chromium", "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails its test on an error in a script, an alert box, or a request to anywhere but this machine."""
    faults = []
    # The reader is far from the zone of the settings.
    options = {"viewport": {"width": 1440, "height": 900}, "timezone_id": "America/Los_Angeles"}
    with browser.new_context(**options) as context:

        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        context.route(re.compile(r"^(?!http://127\.0\.0\.1:|file:|blob:)"), refuse)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def visit(page, servers):
    def serve_and_open(insights, query="", token=None):
        url = servers.enter_context(run_server(insights, token=token))
        page.goto(f"{url}/?{query}")
        return url

    return serve_and_open
