import csv
import io
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from brandpulse.dashboards.metrics import posts
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.shapes import Point
from brandpulse.dashboards.metrics.summary import summarise
from brandpulse.dashboards.metrics.times import DAY, HOUR
from brandpulse.dashboards.reports import workbook
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.drawing import draw
from brandpulse.dashboards.reports.formats import WRITERS
from brandpulse.dashboards.reports.saving import replacing
from brandpulse.dashboards.reports.summary import terminal_report
from brandpulse.stream.errors import BrandpulseError
from tests.dashboards.reports.scene import MARKUP, ZONE, break_source, scene
from tests.dashboards.seeding import Feed, chatter, said
from tests.support import ACME, MARCH_2026

LONG_ID = "1700000000000000001"
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1+1", "\t=1+1", "＝1+1"]


@pytest.fixture
def export(store, tmp_path):
    def written(kind, insights=None):
        path = tmp_path / f"report.{kind}"
        WRITERS[kind](Report(insights or Insights(store, zone=ZONE), Selection()), path)
        return path

    return written


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheet_rows(book, name):
    titles, *lines = book[name].values
    return [dict(zip(titles, line, strict=True)) for line in lines]


def test_a_post_is_one_row_with_its_accents_id_and_local_time(store, export):
    post = said(LONG_ID, "negative", MARCH_2026 + 18 * HOUR, 'Tệ quá, "Acme"\nthật', language="vi")
    Feed(store).send(post)
    assert export("csv").read_bytes().startswith(b"\xef\xbb\xbf")
    (line,) = csv_rows(export("csv"))
    assert (line["text"], line["id"], line["followers"]) == (post.text, f"{LONG_ID}\t", "")
    assert line["created_at"] == "2026-03-02 01:00:00+07:00"
    (line,) = sheet_rows(openpyxl.load_workbook(export("xlsx")), "Posts")
    assert (line["text"], line["id"], line["followers"]) == (post.text, LONG_ID, None)
    assert line["created_at"].replace(tzinfo=ZONE) == datetime(2026, 3, 2, 1, tzinfo=ZONE)


def test_no_csv_cell_starts_a_formula(store, export):
    Feed(store).send(
        *(
            said(text, "neutral", MARCH_2026 + n, f"{text} Acme", author=text, url=text)
            for n, text in enumerate(FORMULAS)
        )
    )
    lines = csv_rows(export("csv"))
    assert [line["text"] for line in lines] == [f"'{text} Acme =" for text in FORMULAS]
    assert not [cell for line in lines for cell in line.values() if cell.strip().startswith(tuple("=+-@＝"))]


def test_no_workbook_cell_is_a_formula_a_link_or_markup(store, export):
    # Older releases of XlsxWriter took text of the last form for its own XML.
    names = [*FORMULAS[:4], "{=1+1}", "https://example.invalid", MARKUP, "<r><t>a</t></r>"]
    insights = scene(store, MARKUP)
    Feed(store).send(*(said(name, "positive", text=f"{name} Acme", author=name) for name in names))
    book = openpyxl.load_workbook(export("xlsx", insights))
    cells = [cell for sheet in book for line in sheet.rows for cell in line]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {line["author"] for line in sheet_rows(book, "Posts")} >= set(names)


def test_the_workbook_holds_the_figures_as_numbers(store, export):
    insights = scene(store)
    book = openpyxl.load_workbook(export("xlsx", insights))
    acme, globex = insights.overview(Selection())
    counts = ("Acme", acme.mentions, acme.positive, acme.neutral, acme.negative, 0)
    assert list(book["Summary"].values)[4][:7] == (*counts, pytest.approx(acme.net_sentiment))
    assert len(book["Summary"]._charts) == 2
    for name in ("Over time", "Sources", "Languages"):
        assert sum(line["Mentions"] for line in sheet_rows(book, name)) == acme.mentions + globex.mentions
    assert len(sheet_rows(book, "Posts")) == acme.mentions + globex.mentions
    (campaign,) = insights.campaigns(Selection())
    assert sheet_rows(book, "Campaigns")[0]["Lift in mentions"] == pytest.approx(campaign.volume_lift / 100)
    assert sheet_rows(book, "Influencers")[0]["Author"] == "fern_the_fan"
    assert "battery fire" in sheet_rows(book, "Alerts")[0]["About"]


@pytest.mark.parametrize(("count", "sizes"), [(20, [10, 10]), (21, [10, 10, 1])])
def test_posts_past_a_sheets_limit_go_on_to_the_next(store, export, monkeypatch, count, sizes):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 10)
    Feed(store).send(*(said(n, "neutral", MARCH_2026 + n) for n in range(count)))
    book = openpyxl.load_workbook(export("xlsx"))
    sheets = [sheet_rows(book, name) for name in book.sheetnames if name.startswith("Posts")]
    assert list(map(len, sheets)) == sizes
    assert [line["id"] for sheet in sheets for line in sheet] == list(map(str, range(count)))


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_export_never_holds_all_the_text(store, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(posts, "_ROWS_PER_FETCH", 20)
    texts = [f"Acme {n} " + "word " * 1000 for n in range(600)]
    Feed(store).send(*(said(n, "neutral", text=text) for n, text in enumerate(texts)))
    report = Report(Insights(store), Selection())
    report.drivers = []
    tracemalloc.start()
    try:
        WRITERS[kind](report, tmp_path / "export")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < sum(map(len, texts)) / 2


def test_every_format_says_when_nothing_is_stored(export):
    assert csv_rows(export("csv")) == []
    assert "No mentions are stored." in export("html").read_text()
    assert openpyxl.load_workbook(export("xlsx"))["Summary"]["A2"].value == "No mentions are stored."


def test_days_outside_the_stored_posts_are_not_charted_as_zero(store):
    Feed(store).send(*chatter(MARCH_2026 + 5 * DAY, MARCH_2026 + 12 * DAY, 1))
    report = Report(Insights(store, [ACME]), Selection(MARCH_2026, MARCH_2026 + 31 * DAY))
    assert [point.mentions for point in report.series] == [24] * 7


def test_a_report_names_gaps_and_synthetic_data(store, export):
    Feed(store).send(*chatter(MARCH_2026, MARCH_2026 + 3 * DAY, 1))
    break_source(store, "the stream was cut")
    page = export("html", Insights(store, synthetic=True)).read_text()
    assert "the stream was cut" in page
    assert "Synthetic data" in page


def test_the_terminal_gets_no_markup_or_commands_from_a_post(store):
    shown = io.StringIO()
    Console(file=shown, width=300).print(terminal_report(Report(scene(store, "[red]\x1b[2J"), Selection())))
    assert "fern_the_fan[red]" in shown.getvalue()
    assert "\x1b" not in shown.getvalue()


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "report.csv").write_text("earlier")

    def run_out_of_space():
        with replacing(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(BrandpulseError, match=r"cannot write .*report\.csv: No space left"):
        run_out_of_space()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_pipe_is_written_to_and_not_replaced(store, export, tmp_path):
    Feed(store).send(said(1, "neutral"))
    os.mkfifo(pipe := tmp_path / "report.csv")
    with ThreadPoolExecutor() as reader:
        lines = reader.submit(csv_rows, pipe)
        export("csv")
        assert [line["id"] for line in lines.result()] == ["1"]
    assert pipe.is_fifo()


def test_an_open_file_is_added_to(tmp_path):
    (path := tmp_path / "all.csv").write_text("earlier,")
    with path.open("a") as output, replacing(Path(f"/dev/fd/{output.fileno()}")) as draft:
        draft.write_text("later")
    assert path.read_text() == "earlier,later"


@given(
    st.lists(st.tuples(*[st.integers(0, 10**6)] * 4), min_size=1, max_size=20),
    st.sampled_from(["mentions", "net_sentiment"]),
)
def test_a_chart_holds_every_known_point_inside_its_frame(counts, field):
    points = [
        Point(**summarise(bucket), time=n * DAY, end=(n + 1) * DAY, brand="a", name="A", share_of_voice=None)
        for n, bucket in enumerate(counts)
    ]
    drawing = draw({"a": points}, field, ZONE)
    placed = drawing.paths["a"].replace("M", " ").replace("h0", "").split()
    assert len(placed) == sum(getattr(point, field) is not None for point in points)
    assert all(0 <= float(side) <= 100 for place in placed for side in place.split(","))
    assert 2 <= len(drawing.y_ticks) <= 8
    assert drawing.step == "day"
