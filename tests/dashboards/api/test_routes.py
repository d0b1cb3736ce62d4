import random

import pytest
from prometheus_client.parser import text_string_to_metric_families

from brandpulse.dashboards.api import parameters
from brandpulse.dashboards.api.routes import router
from brandpulse.dashboards.metrics.times import DAY
from brandpulse.stream.errors import UnavailableError
from brandpulse.stream.formats.labelled import read_examples
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.sources.status import SourceStatus, source_statuses
from tests.dashboards.alerts.crisis import crisis
from tests.support import MARCH_2026

REQUIRED = {"/api/choices": {"of": "brand"}, "/api/campaign-days": {"campaign": "spring"}}
READS = [route.path for route in router.routes if "GET" in route.methods and "export" not in route.path]


def acme(api):
    [row] = api.get("overview?brand=acme").json()
    return row["negative"], row["neutral"], row["positive"]


def test_an_empty_store_gives_lists_and_nulls(store, serve):
    api = serve()
    for path in set(READS) - {"/api/campaign-days"}:
        assert isinstance(api.get(path[5:], params=REQUIRED.get(path)).raise_for_status().json(), list)
    assert api.get("status").json()[0]["last"] is None


def test_lists_come_with_commas_or_repeated_and_an_empty_value_selects_everything(api):
    answers = [api.get(f"posts?{query}").json() for query in ("brand=acme,globex", "brand=acme&brand=globex")]
    assert answers[0] == answers[1] == api.get("posts?brand=&source=&from=&label=&limit=").json()
    assert len(answers[0]) == 4
    assert len(api.get("posts?from=2026-03-01&to=2026-03-01&source=bluesky").json()) == 1


def test_a_wrong_parameter_is_named(api):
    for query, parameter in {
        "overview?from=soon": "from",
        "overview?to=2026-02-31": "to",
        "overview?from=2026-03-05&to=2026-03-01": "to",
        "overview?brand=acne": "brand",
        "overview?source=myspace": "source",
        "overview?language=tlh": "language",
        "overview?kind=fake": "kind",
        "overview?brands=acme": "brands",
        "overview?start=2026-03-01": "start",
        "status?brand=acme": "brand",
        "corrections/export?brand=acme": "brand",
        "series?interval=2s": "interval",
        "series?interval=1m&from=2001-01-01": "interval",
        "breakdown?by=mood": "by",
        "drivers?label=neutral": "label",
        "influencers?role=king": "role",
        "influencers?limit=0": "limit",
        "creators?campaign=autumn": "campaign",
        "campaign-days": "campaign",
        "choices": "of",
        "posts?limit=1000000": "limit",
        "posts?offset=-1": "offset",
        "posts?spam=perhaps": "spam",
        f"posts?term={'a' * 501}": "term",
    }.items():
        answer = api.get(query)
        assert (answer.status_code, answer.json()["parameter"]) == (400, parameter), query
        assert answer.json()["error"].startswith(f"{parameter}: ")
    several = api.get("posts?limit=x&order=y&colour=z").json()["error"]
    assert all(f"{name}: " in several for name in ("limit", "order", "colour"))


def test_no_mix_of_odd_values_breaks_a_route(api):
    pick = random.Random(0)
    times = ["0", "1900-01-02", "2299-12-31", "now", "2026-03-01T00:00:00.0005", "-99999999999", "0001-01-01"]
    odd = ["\0", "#", "'", ",", " ", "１２", "😡", "1e9", "acme", "spring", "1mo", "1", "true"]
    for _ in range(300):
        path = pick.choice(READS)
        query = {name: pick.choice(times) for name in ("from", "to") if pick.random() < 0.7}
        if pick.random() < 0.4:
            query[pick.choice([*parameters.Posts.model_fields, "interval"])] = pick.choice(odd)
        answer = api.get(path[5:], params=REQUIRED.get(path, {}) | query)
        assert answer.status_code in (200, 400), answer.url


def test_figures_follow_a_correction_and_its_undoing(api):
    assert acme(api) == (1, 1, 1)
    version = api.get("status").json()[0]["version"]
    api.post("corrections/label", json={"post": "1", "brand": "acme", "label": "positive"}).raise_for_status()
    assert acme(api) == (0, 1, 2)
    assert api.get("overview?brand=globex").json()[0]["negative"] == 1
    assert api.get("status").json()[0]["version"] != version
    [post] = api.get("posts?corrected=true").json()
    assert (post["label"], post["model_label"]) == ("positive", "negative")
    api.post("corrections/label", json={"post": post["key"], "brand": "acme", "label": None})
    assert acme(api) == (1, 1, 1)

    assert api.post("corrections/spam", json={"author": "@Bao", "source": "x"}).json() == {"posts": 1}
    assert acme(api) == (1, 0, 1)
    [spam] = api.get("posts?spam=true").json()
    api.post("corrections/spam", json={"author": spam["author"], "source": "x", "spam": False})
    assert acme(api) == (1, 1, 1)


def test_a_wrong_correction_says_why_and_changes_nothing(api):
    for route, body, status, cause in [
        ("label", '{"post": "9", "label": "neutral"}', 404, "no post '9'"),
        ("label", '{"post": "1", "label": "neutral"}', 400, "say which brand"),
        ("label", '{"post": "2", "label": "neutral"}', 400, "say which source"),
        ("label", '{"post": "1", "label": "neutral", "brand": "hooli"}', 404, "'hooli'"),
        ("label", '{"post": "1", "label": "meh"}', 400, "label: "),
        ("label", '{"post": "1"}', 400, "label: "),
        ("label", '{"post": "\\ud800", "label": null}', 400, "post: "),
        ("label", '{"post": "1", "label": null, "\\ud800": 1}', 400, ""),
        ("label", "[" * 9000, 400, "body"),
        ("label", "{", 400, "body: "),
        ("spam", "{}", 400, "either post or author"),
        ("spam", '{"author": "bao"}', 400, "say which source"),
        ("spam", '{"author": "zed"}', 404, "'zed'"),
        ("spam", '{"post": "1", "spam": "no"}', 400, "spam: "),
    ]:
        answer = api.post(f"corrections/{route}", content=body, headers={"Content-Type": "application/json"})
        assert answer.status_code == status, body
        assert cause in answer.json()["error"]
    assert acme(api) == (1, 1, 1)


def test_the_export_is_what_training_reads(api, tmp_path):
    for brand, label in (("acme", "positive"), ("globex", "negative")):
        api.post("corrections/label", json={"post": "1", "brand": brand, "label": label})
    (file := tmp_path / "corrections.jsonl").write_bytes(api.get("corrections/export").content)
    examples = read_examples([file], ReadOptions())
    targets = {e.passage.text[slice(*e.passage.target[0])].lstrip("@"): e.label for e in examples}
    assert targets == {"ACME": "positive", "Globex": "negative"}


def test_markup_stays_text_in_annotations(store, serve):
    crisis(store, MARCH_2026 + 2 * DAY, author=None)
    source_statuses(store).put("x", SourceStatus(trouble='<img src="x">'))
    api = serve()
    marks = api.get("annotations").json()
    assert sorted(mark["tags"] for mark in marks) == ["campaign,acme", "negativity,acme", "stale,x"]
    words = " ".join(mark["title"] + mark["text"] for mark in marks)
    assert "<" not in words
    assert all(part in words for part in ("&lt;b&gt;Spring", "&lt;img", "About: mouldy sandwich"))


def test_probes_and_prometheus_tell_when_redis_is_down(api, store, monkeypatch):
    def probe(path):
        return api.get(api.base_url.copy_with(path=path))

    def gauges():
        families = text_string_to_metric_families(probe("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    def down(commands):
        raise UnavailableError("cannot reach Redis")

    assert probe("/readyz").status_code == 200
    assert gauges()["brandpulse_stored_mentions", "acme"] == 3
    with monkeypatch.context() as patch:
        patch.setattr(store.connection, "pipeline", down)
        assert [probe(path).status_code for path in ("/healthz", "/readyz", "/api/posts")] == [200, 503, 503]
        assert gauges()[("brandpulse_store_up",)] == 0
    assert acme(api) == (1, 1, 1)
    assert gauges()["brandpulse_api_responses_total", "/api/posts", "503"] == pytest.approx(1)
