import json
import time
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.stream.formats.limits import BadRecordError
from brandpulse.stream.formats.times import LAST_MS, AmbiguousDateError, DateOrder, parse_time

MOMENT = int(datetime(2026, 3, 14, 18, 30, tzinfo=UTC).timestamp()) * 1000
SAIGON = ZoneInfo("Asia/Ho_Chi_Minh")
ABSOLUTE = [
    *("2026-03-14T18:30:00Z", "2026-03-15T01:30:00.000+07:00", "2026-03-14 10:30:00 -0800"),
    *("2026-03-14 18:30:00 UTC", "Sat Mar 14 18:30:00 +0000 2026", "Sat Mar 14 11:30:00 PDT 2026"),
    *("Sat, 14 Mar 2026 18:30:00 GMT", "Sun Mar 15 2026 01:30:00 GMT+0700 (Indochina Time)"),
    *("Mar 14, 2026 · 6:30 PM UTC", "15/03/2026 01:30 GMT+7", "20260314T183000Z", "1.7735130000E+09"),
    *(MOMENT // 1000, MOMENT / 1000, MOMENT, MOMENT * 1000, MOMENT * 10**6, str(MOMENT), {"$date": MOMENT}),
]
LOCAL = [
    *(
        "2026-03-14 18:30",
        " 2026-03-14  18:30:00.0 ",
        "2026/03/14 18:30:00",
        "2026.3.14 18:30",
        "14.03.2026 18:30",
    ),
    *(
        "3/14/26 6:30 PM",
        "14/3/2026 6:30:00 CH",
        "18:30 14/03/2026",
        "14-03-2026, 18:30",
        "14 Mar 2026 18:30",
    ),
    *("March 14, 2026 at 6:30pm", "14-Mar-26 18:30", 46095.770833333, "46095,770833333", "20260314183000"),
]


@pytest.fixture(autouse=True)
def _machine_in_another_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("written", ABSOLUTE, ids=str)
def test_a_time_with_an_offset_ignores_every_zone(written):
    assert parse_time(written) == parse_time(written, SAIGON) == MOMENT


@pytest.mark.parametrize("written", LOCAL, ids=str)
def test_a_time_with_no_offset_is_in_the_given_zone(written):
    assert parse_time(written) == MOMENT
    assert parse_time(written, SAIGON) == MOMENT - 7 * 3_600_000


def test_utc_is_not_read_as_local_time():
    filed = datetime.fromtimestamp(parse_time("Mon Mar 02 18:30:00 +0000 2026", SAIGON) / 1000, SAIGON)
    assert f"{filed:%d %B %H:%M}" == "03 March 01:30"


@pytest.mark.parametrize(
    "written", ["2026-03-14", "20260314", "14/03/2026", date(2026, 3, 14), 46095], ids=str
)
def test_a_day_alone_is_its_midnight(written):
    assert parse_time(written) == MOMENT - 18.5 * 3_600_000


@pytest.mark.parametrize("written", ["02/03/2026", "2.3.26 10:00", "Mon 02-03-2026 4:00 PM"])
def test_day_and_month_are_never_guessed(written):
    with pytest.raises(AmbiguousDateError):
        parse_time(written)
    months = [
        datetime.fromtimestamp(parse_time(written, UTC, order) / 1000, UTC).month for order in DateOrder
    ]
    assert months == [3, 2]


@pytest.mark.parametrize("written", [None, "", " ", "N/A", "NaT", "0000-00-00", 0, float("nan")], ids=repr)
def test_a_blank_is_no_time(written):
    assert parse_time(written) is None


@pytest.mark.parametrize(
    "written",
    [
        *("yesterday", "18:30", "March 14", "March 2026", "2026", "31/02/2026", "13/13/2026", "02 03 2026"),
        *(
            "1.77E+12",
            "202603",
            "1969-12-31",
            "2026-03-14 18:30 IST",
            "Mon 02 03 2026",
            -5,
            1e30,
            float("inf"),
            True,
            [],
        ),
    ],
    ids=str,
)
def test_what_is_not_a_whole_time_is_refused(written):
    with pytest.raises(BadRecordError, match="the time"):
        parse_time(written)


@pytest.mark.parametrize("written", ["14/03/2026", "14/03/2026 6:30 PM"])
def test_a_date_against_the_stated_order_is_refused(written):
    with pytest.raises(BadRecordError, match="month-first"):
        parse_time(written, UTC, DateOrder.MONTH_FIRST)


@given(st.text("0123456789-/.:+ TZMarPMUTC,") | st.floats() | st.integers())
def test_any_value_is_a_time_in_range_or_refused(written):
    try:
        parsed = parse_time(written, SAIGON)
    except BadRecordError:
        return
    assert parsed is None or 0 <= parsed <= LAST_MS


def test_an_evening_in_utc_is_reported_on_the_next_day_in_saigon(brandpulse):
    (brandpulse.folder / "brandpulse.toml").write_text('timezone = "Asia/Ho_Chi_Minh"\n[brands.acme]')
    (brandpulse.folder / "a.csv").write_text("created_at,text\nMon Mar 02 18:30:00 +0000 2026,Acme\n")
    brandpulse.env["TZ"] = "America/Los_Angeles"
    brandpulse("replay", "a.csv")
    report = brandpulse("report", "--from", "2026-03-03T01:30", "--to", "2026-03-03T01:31", "--json")
    assert json.loads(report.stdout)["brands"]["acme"]["mentions"] == 1


@pytest.mark.parametrize("written", ["14.03.2026 18.30", "14/03/2026 18.30.00", "14.3.2026 6.30 PM"])
def test_a_clock_with_dots_keeps_its_minutes(written):
    assert parse_time(written) == MOMENT
