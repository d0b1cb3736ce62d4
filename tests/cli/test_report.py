import csv
import json

import pytest

POSTS = """id,created_at,author,source,text
1,2026-03-01T10:00Z,ana,x,"I love Acme, the service is wonderful!"
2,2026-03-02T18:30Z,ana,x,"Acme is great, thank you so much!"
3,2026-03-03T10:00Z,bo,reddit,Acme is terrible and I hate it. Worst service ever.
4,2026-03-03T11:00Z,cy,x,Globex opens at nine
"""


@pytest.fixture
def replayed(brandpulse, tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    return json.loads(
        brandpulse("replay", "posts.csv", "--brand", "Acme", "--brand", "Globex", "--json").stdout
    )


def test_json_has_the_stored_brands_as_replay_gave_them(brandpulse, replayed):
    report = json.loads(brandpulse("report", "--json").stdout)
    assert report["brands"] == replayed["brands"]
    counts = {"mentions": 3, "positive": 2, "neutral": 0, "negative": 1, "unscored": 0}
    assert report["brands"]["acme"].items() >= (counts | {"net_sentiment": 100 / 3}).items()
    assert report["influencers"][0].items() >= {"brand": "acme", "author": "ana"}.items()
    assert (report["campaigns"], report["alerts"]) == ([], [])


def test_files_follow_the_brand_the_source_and_local_days(brandpulse, replayed, tmp_path):
    narrowed = ("--brand", "Acme", "--source", "x", "--from", "2026-03-03", "--to", "2026-03-03")
    files = ("--html", "r.html", "--xlsx", "r.xlsx", "--csv", "r.csv")
    result = brandpulse("report", *narrowed, *files, env={"BRANDPULSE_TIMEZONE": "Asia/Ho_Chi_Minh"})
    assert (result.stdout, result.stderr.count("Wrote")) == ("", 3)
    lines = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert [line["id"] for line in lines] == ["2"]
    assert "3 Mar 2026, Asia/Ho_Chi_Minh. Only: x" in (tmp_path / "r.html").read_text()


def test_an_empty_report_says_what_to_do(brandpulse, replayed):
    result = brandpulse("report", "--brand", "Initech")
    assert "No mentions of Initech are stored" in result.stdout
    assert "other brands: acme, globex" in result.stderr
    assert "brandpulse replay" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from", "03/04/2026"], "--from: '03/04/2026' is not a time"),
        (["--csv", "r", "--html", "./r"], "give --html and --csv a file each"),
        (["--csv", "absent/r.csv"], "cannot write absent/r.csv"),
    ],
)
def test_a_mistake_is_named(brandpulse, options, cause):
    assert cause in brandpulse("report", *options, status=1).stderr
