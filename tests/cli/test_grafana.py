import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from brandpulse.dashboards.grafana.queries import INFINITY
from tests.support import ROOT

ADMIN = {"GRAFANA_TOKEN": "admin-token", "NO_PROXY": "127.0.0.1"}


class Grafana(BaseHTTPRequestHandler):
    """The few routes that a push uses, under /grafana. As in Grafana, a uid cannot be created twice."""

    def respond(self):
        kind, *rest = self.path.partition("?")[0].removeprefix("/grafana/api/").split("/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        authorised = self.headers["Authorization"] == "Bearer admin-token"
        status, answer = self.apply(kind, rest, body) if authorised else (401, {"message": "Invalid API key"})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = respond  # noqa: N815

    def apply(self, kind, rest, body):
        stored = self.server.stored[kind]
        if kind == "plugins":
            return 200, stored
        if self.command == "POST":
            uid = body.get("dashboard", body)["uid"]
            if uid in stored and not body.get("overwrite"):
                return 409, {"message": "already exists"}
        elif (uid := rest[-1]) not in stored:
            return 404, {"message": "not found"}
        if body:
            stored[uid] = body
        return 200, stored[uid]

    def log_message(self, *_):
        pass


@pytest.fixture
def grafana():
    with HTTPServer(("127.0.0.1", 0), Grafana) as server:
        server.stored = {"plugins": [{"id": INFINITY}], "folders": {}, "datasources": {}, "dashboards": {}}
        server.url = f"http://127.0.0.1:{server.server_port}/grafana"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def test_the_committed_files_are_what_the_code_builds(brandpulse, tmp_path):
    def contents(folder):
        return {file.relative_to(folder): file.read_text() for file in folder.rglob("*.*")}

    brandpulse("grafana", "build", "--out", "built")
    assert contents(tmp_path / "built") == contents(ROOT / "deploy/grafana"), "run `brandpulse grafana build`"


def test_a_second_push_updates_the_first(brandpulse, grafana):
    brandpulse("grafana", "push", "--url", grafana.url, env=ADMIN)
    settings = {"BRANDPULSE_TOKEN": "api-secret", "BRANDPULSE_TIMEZONE": "Asia/Ho_Chi_Minh"}
    api = "https://pulse.example.invalid"
    result = brandpulse("grafana", "push", "--url", grafana.url, "--api-url", api, env=ADMIN | settings)

    assert list(grafana.stored["folders"]) == ["brandpulse"]
    (source,) = grafana.stored["datasources"].values()
    assert (source["url"], source["secureJsonData"]) == (api, {"bearerToken": "api-secret"})
    boards = grafana.stored["dashboards"].values()
    placed = [(board["folderUid"], board["dashboard"]["timezone"]) for board in boards]
    assert placed == [("brandpulse", "Asia/Ho_Chi_Minh")] * 5
    assert "api-secret" not in json.dumps(list(boards)) + result.stdout + result.stderr


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("", "set GRAFANA_TOKEN"),
        ("viewer", "refused GRAFANA_TOKEN"),
        ("admin-token", "lacks the Infinity plugin"),
    ],
)
def test_a_push_that_cannot_work_says_why_and_installs_nothing(brandpulse, grafana, token, cause):
    grafana.stored["plugins"].clear()
    result = brandpulse(
        "grafana", "push", "--url", grafana.url, env=ADMIN | {"GRAFANA_TOKEN": token}, status=1
    )
    assert cause in result.stderr
    assert not any(grafana.stored.values())
