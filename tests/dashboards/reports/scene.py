"""Two weeks about two brands, with something for every view to show. The page and Grafana use it too."""

from datetime import date
from zoneinfo import ZoneInfo

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.dashboards.settings import Campaign
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.status import Gap, SourceStatus, source_statuses
from tests.dashboards.seeding import Feed, chatter, said
from tests.support import ACME, GLOBEX, MARCH_2026

ZONE = ZoneInfo("Asia/Ho_Chi_Minh")
START = MARCH_2026 - 7 * HOUR
END = START + 14 * DAY
SURGE = START + 12 * DAY + 10 * HOUR
MARKUP = "<img src=x onerror=alert(1)><a href=//example.invalid>[bold]y[/bold]</a>"


def scene(store, marked=""):
    """`marked` is added to every name and text that somebody else chooses."""
    brands = [Brand(ACME.id, f"Acme{marked}", ACME.query), GLOBEX]
    fan = f"fern_the_fan{marked}"
    posts = [
        *chatter(START, END, 2, "Acme", ("negative", "neutral", "positive", "positive")),
        *chatter(START, END, 2, "Globex"),
        *(
            said(f"tag{at}", "positive", at, f"Acme #Spring sale {at}", author=f"buyer{at}", source="reddit")
            for at in range(START + 7 * DAY, START + 11 * DAY, HOUR // 2)
        ),
        *(
            said(f"fan{day}", "positive", START + day * DAY + 9 * HOUR, f"Acme day {day} {marked}",
                 author=fan, followers=9000, engagement=300)
            for day in range(14)
        ),
        *(
            said(f"surge{n}", "negative", SURGE + n * MINUTE // 2, f"{n} Acme {n} battery fire {n} {marked}",
                 author=f"owner{n % 30}{marked}", followers=40 + n, engagement=n)
            for n in range(60)
        ),
    ]  # fmt: skip
    Feed(store, brands).send(*posts)
    spring = Campaign(
        name=f"Spring sale{marked}",
        brand=ACME.id,
        start=date(2026, 3, 8),
        end=date(2026, 3, 11),
        hashtags=("#Spring",),
        creators=(fan,),
        cost=1000,
        currency=f"EUR{marked}",
    )
    return Insights(store, brands, ZONE, {"spring": spring})


def break_source(store, cause="the service refused"):
    """Bluesky missed six hours of the third day, and has now been quiet for an hour."""
    gap = Gap(START + 2 * DAY, START + 2 * DAY + 6 * HOUR, cause)
    heard = now_ms() - HOUR
    status = SourceStatus(current_at=heard, stale_at=heard + MINUTE, trouble=cause, gaps=[gap])
    source_statuses(store).put("bluesky", status)
