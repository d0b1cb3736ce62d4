import pytest
from playwright.sync_api import sync_playwright

from brandpulse.dashboards.api import server
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.stream.errors import BrandpulseError
from tests.dashboards.alerts.webhook import listening
from tests.support import require

SPAM = {"author": "ann"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example.com"])
def test_it_does_not_listen_beyond_loopback_without_a_token(store, host, monkeypatch):
    monkeypatch.setattr(server, "_listen", lambda *address: pytest.fail("it went on to listen"))
    with (
        pytest.raises(BrandpulseError, match="set BRANDPULSE_TOKEN"),
        server.run_server(Insights(store), host),
    ):
        pass


def test_requests_from_other_sites_are_refused(api):
    port = api.base_url.port
    for headers in (
        {"Host": f"rebound.example:{port}"},
        {"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"},
        {"Host": "127.0.0.1.example"},
        {"Host": "[::1"},
        {"Origin": "https://other.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        answers = [
            api.get("posts", headers=headers),
            api.get(api.base_url.copy_with(path="/metrics"), headers=headers),
            api.options("corrections/spam", headers=headers),
            api.post("corrections/spam", json=SPAM, headers=headers),
        ]
        assert [answer.status_code for answer in answers] == [403] * 4, headers
        assert not any("access-control-allow-origin" in answer.headers for answer in answers)
    assert api.get("posts?spam=true").json() == []

    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}", "Sec-Fetch-Site": "same-origin"}
    assert api.post("corrections/spam", json=SPAM, headers=own).status_code == 200


def test_a_body_must_be_json_and_small(api):
    json = {"Content-Type": "application/json"}
    assert api.post("corrections/spam", data=SPAM).status_code == 415
    assert api.post("corrections/spam", content=b" " * 20_000, headers=json).status_code == 413
    assert api.post("corrections/spam", content=iter([b"{}"]), headers=json).status_code == 411


def test_with_a_token_all_data_needs_it(store, serve):
    api = serve(token="sésame")
    right = {"Authorization": "Bearer sésame".encode(), "Host": "pulse.example"}
    for path in ("/api/status", "/api/corrections/export", "/metrics"):
        url = api.base_url.copy_with(path=path)
        for wrong in ({}, {"Authorization": "Bearer sesame"}, {"Authorization": "Bearer"}):
            assert api.get(url, headers=wrong).status_code == 401
        assert api.get(url, headers=right).status_code == 200
    assert api.post("corrections/spam", json=SPAM).status_code == 401
    for path in ("/", "/healthz"):
        assert api.get(api.base_url.copy_with(path=path)).status_code == 200


def test_another_site_in_a_real_browser_can_neither_read_nor_write(api):
    attempts = """async (api) => {
        const body = JSON.stringify({ author: "ann" });
        const headers = { "Content-Type": "application/json" };
        const tries = await Promise.allSettled([
            fetch(api + "posts"),
            fetch(api + "corrections/spam", { method: "POST", body, mode: "no-cors" }),
            fetch(api + "corrections/spam", { method: "POST", body, headers }),
        ]);
        return tries.map((attempt) => attempt.value?.ok ?? false);
    }"""
    program = require("chromium", "the chromium package")
    # A foreign name leads to the server, as it does in DNS rebinding.
    rules = ["--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with listening() as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=program, args=[*rules, "--no-proxy-server"]
        ).new_page()
        page.goto(site.url)
        assert page.evaluate(attempts, str(api.base_url)) == [False, False, False]
        assert page.goto(f"http://rebound.test:{api.base_url.port}/api/posts").status == 403
        assert page.goto(f"{api.base_url}posts?spam=true").json() == []
