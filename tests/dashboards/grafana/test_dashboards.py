import json
import math
import time
from itertools import combinations
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from brandpulse.dashboards.api.server import run_server
from brandpulse.dashboards.grafana.build import dashboards
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.times import DAY
from brandpulse.stream.kafka.health import serve_health
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import now_ms
from tests.dashboards.grafana.infinity import clicked, expand, links, opening_values, run
from tests.dashboards.reports.scene import END, MARKUP, START, break_source, scene
from tests.stack.servers import Server, free_ports
from tests.support import post, require

PAGE = "https://pulse.example.invalid"
*BUSINESS, HEALTH = BOARDS = dashboards(PAGE)
each_business_board = pytest.mark.parametrize("board", BUSINESS, ids=lambda board: board["uid"])


@pytest.fixture
def api(request, store):
    """On the scene, with markup in all of its names, unless a test asks for an empty store."""
    insights = Insights(store) if getattr(request, "param", None) == "empty" else scene(store, MARKUP)
    with run_server(insights) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def annotation_targets(board):
    return [entry["target"] for entry in board.get("annotations", {}).get("list", ())]


@each_business_board
def test_every_query_fills_its_columns_and_every_link_finds_posts(api, board):
    values = opening_values(api, board, START + 7 * DAY, END)
    for panel in board["panels"]:
        (target,) = panel["targets"]
        rows = run(api, target, values)
        empty = {column["text"] for column in target["columns"]}
        empty -= {name for row in rows for name, value in row.items() if value is not None}
        assert not empty, panel["title"]
        assert links(panel), panel["title"]
        for link in links(panel):
            url = expand(link, values | clicked(rows[0]))
            assert url.startswith(f"{PAGE}/?")
            # The page lays the "posts." parameters over its own.
            asked = {name.removeprefix("posts."): value for name, value in parse_qsl(urlsplit(url).query)}
            found = api.get("/api/posts", params=asked)
            assert found.is_success, (url, found.text)
            assert found.json(), url


def test_a_figure_follows_the_chosen_values(api):
    board = next(board for board in BUSINESS if board["uid"] == "brandpulse-detail")
    (target,) = next(panel for panel in board["panels"] if panel["title"] == "Mentions")["targets"]
    values = opening_values(api, board, START, END)
    assert run(api, target, values | {"brand": "globex"}) == [{"mentions": 14 * 48}]
    assert run(api, target, values | {"source": "reddit", "kind": "original,copy"}) == [{"mentions": 4 * 48}]


def test_annotations_mark_surges_campaigns_and_gaps_with_no_markup(api, store):
    break_source(store, MARKUP)
    targets = [(board, target) for board in BUSINESS for target in annotation_targets(board)]
    assert len(targets) == 3
    for board, target in targets:
        marks = run(api, target, opening_values(api, board, START, now_ms()))
        assert {mark["tags"].split(",")[0] for mark in marks} == {"negativity", "campaign", "gap", "stale"}
        assert "&lt;img" in json.dumps(marks)
        assert "<" not in json.dumps(marks)


@pytest.mark.parametrize("api", ["empty"], indirect=True)
def test_no_query_fails_on_an_empty_store(api):
    for board in BUSINESS:
        values = opening_values(api, board, START, END)
        for target in (*(panel["targets"][0] for panel in board["panels"]), *annotation_targets(board)):
            assert run(api, target, values) == []


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board["uid"])
def test_panels_are_described_have_units_and_lie_side_by_side(board):
    for panel in board["panels"]:
        assert panel["description"]
        assert panel["type"] == "table" or panel["fieldConfig"]["defaults"]["unit"]
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24
    # Any other type of cell could render a post's markup.
    assert "cellOptions" not in json.dumps(board)
    for one, other in combinations((panel["gridPos"] for panel in board["panels"]), 2):
        assert one["x"] + one["w"] <= other["x"] or one["y"] + one["h"] <= other["y"]


class Prometheus(Server):
    def __init__(self, folder, *urls):
        (self.port,) = free_ports(1)
        job = {"job_name": "all", "static_configs": [{"targets": [urlsplit(url).netloc for url in urls]}]}
        config = folder / "prometheus.yml"
        config.write_text(json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}))
        options = (
            f"--config.file={config}",
            f"--web.listen-address={self.address}",
            "--storage.tsdb.path=data",
        )
        super().__init__([require("prometheus", "Prometheus"), *options], folder / "prometheus.log")

    def has_values(self, expression):
        query = {"query": expression.replace("$__rate_interval", "1m")}
        answer = httpx.get(f"http://{self.address}/api/v1/query", params=query, trust_env=False, timeout=60)
        assert answer.status_code in (200, 503), (expression, answer.text)
        series = answer.json()["data"]["result"] if answer.is_success else []
        return any(math.isfinite(float(each["value"][1])) for each in series)


def test_every_health_query_finds_values_in_prometheus(api, tmp_path):
    waiting = {target["expr"] for panel in HEALTH["panels"] for target in panel["targets"]}
    worker = Metrics()
    worker.set_lags({("brandpulse.tweets", 0): 3})
    with (
        serve_health(worker, "127.0.0.1", 0, None) as worker_url,
        Prometheus(tmp_path, worker_url, str(api.base_url)) as prometheus,
    ):
        deadline = time.monotonic() + 90
        while waiting and time.monotonic() < deadline:
            time.sleep(0.5)
            worker.count_batch([post(1, "Acme")], Ledger(counted=1), [now_ms()], 0.01)
            waiting = {expression for expression in waiting if not prometheus.has_values(expression)}
    assert not waiting
