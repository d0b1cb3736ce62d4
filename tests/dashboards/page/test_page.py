import re
from urllib.parse import parse_qsl, urlsplit

import httpx
from playwright.sync_api import expect

from brandpulse.dashboards.metrics.corrections import mark_spam
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.html_page import write_html
from brandpulse.stream.post import now_ms
from tests.dashboards.reports.scene import END, MARKUP, START, break_source, scene
from tests.dashboards.seeding import Feed, chatter, said
from tests.support import ACME, GLOBEX, MARCH_2026

ANSWERS = {
    "Overview": "leads Globex on sentiment",
    "Alerts": "The last surge began on 13 Mar, 10:0.*battery fire",
    "Creators": "Start with fern_the_fan.*14 posts on 14 days, 14 of them positive, and 9,000 followers",
    "Campaigns": r"Spring sale.* lifted mentions by \d+% and net sentiment by \d+ points",
}
PHONE = {"width": 360, "height": 740}
FITS = "document.documentElement.scrollWidth <= innerWidth"


def show(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator("h1")).to_contain_text(re.compile(ANSWERS[view]))
    expect(page.locator("time-chart:not(:has(.xtick))")).to_have_count(0)


def figure(page, title):
    return page.locator(f".figure:has(.title:text-is('{title}')) strong")


def test_each_question_is_answered_on_one_screen_and_fits_a_phone(store, page, visit):
    insights = scene(store)
    visit(insights)
    acme = insights.overview(Selection())[0]
    expect(figure(page, "Mentions")).to_have_text(f"{acme.mentions:,}")
    expect(figure(page, "Net sentiment")).to_have_text(f"{acme.net_sentiment:+.0f}")
    for view in ANSWERS:
        show(page, view)
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight"), view
    page.set_viewport_size(PHONE)
    for view in ANSWERS:
        show(page, view)
        assert page.evaluate(FITS), view


def test_a_click_on_a_bar_opens_its_posts_and_a_drag_narrows_the_range(store, page, visit):
    # The range begins in the middle of the first bar.
    visit(scene(store), f"from={START + 3 * HOUR}&to={END}")
    bar = page.locator(".volume .bars .point path").first
    bar.click(force=True)
    expect(page.locator("dialog h2")).to_have_text(re.compile("Posts about Acme1 Mar.* 03:00.*06:00"))
    expect(page.locator("dialog .post")).to_have_count(6)
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()

    area = page.locator(".mood .nsewdrag").bounding_box()
    page.mouse.move(area["x"] + area["width"] * 0.3, area["y"] + 50)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.6, area["y"] + 50, steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile("from=2026"))
    chosen = dict(parse_qsl(urlsplit(page.url).query))
    assert (chosen["from"][:10], chosen["to"][:10]) == ("2026-03-05", "2026-03-09")


def test_the_empty_page_says_what_to_do_and_fills_by_itself(store, page, visit):
    visit(Insights(store, [ACME]))
    expect(page.locator("main")).to_contain_text("brandpulse replay posts.csv --brand 'Acme'")
    Feed(store).send(said(1, "positive", text="My first Acme"))
    expect(page.locator(".latest")).to_contain_text("My first Acme")
    expect(figure(page, "Reach")).to_have_text("–")
    expect(page.locator(".status")).to_contain_text("Live")


def test_it_opens_on_an_old_recording_despite_a_post_of_today(store, page, visit):
    Feed(store).send(*chatter(MARCH_2026, MARCH_2026 + 3 * DAY, 4), said("undated", "neutral", now_ms()))
    visit(Insights(store))
    expect(figure(page, "Mentions")).to_have_text("288")
    page.get_by_label("Time range").select_option("All time")
    expect(figure(page, "Mentions")).to_have_text("289")


def test_figures_follow_corrections(store, page, visit):
    posts = [said(n, "negative", MARCH_2026 + n * HOUR, f"Acme {n}", author=f"u{n % 2}") for n in range(4)]
    Feed(store).send(*posts)
    visit(Insights(store, [ACME]), "posts.brand=acme")
    newest = page.locator("dialog .post").first
    newest.get_by_label("Sentiment towards Acme").select_option("Positive")
    expect(figure(page, "Net sentiment")).to_have_text("−50")
    newest.get_by_role("button", name="Mark author as spam").click()
    expect(figure(page, "Mentions")).to_have_text("2")
    page.get_by_role("button", name="Undo").click()
    expect(figure(page, "Mentions")).to_have_text("4")


def test_it_opens_on_the_first_configured_brand_or_else_the_most_mentioned(store, page, visit):
    Feed(store).send(said("1", "positive"), *(said(name, "positive", text="Globex") for name in "23"))
    for brands, opening in (([ACME, GLOBEX], "Acme"), ([], "Globex")):
        visit(Insights(store, brands), "view=creators")
        expect(page.locator("h1")).to_contain_text(opening)


def test_the_spam_list_offers_only_what_would_count_a_post_again(store, page, visit):
    Feed(store).send(*(said(name, "positive", author=name) for name in ("bot", "ann", "cy")))
    mark_spam(store, None, "bot", None, True)
    mark_spam(store, "ann", None, None, True)
    visit(Insights(store, [ACME]), "view=creators&posts.spam=true")
    for author, buttons in {"bot": ["Restore author"], "ann": ["Not spam", "Mark author as spam"]}.items():
        expect(page.locator(f"dialog .post:has(a:text-is('{author}')) button")).to_have_text(buttons)
    expect(page.locator("h1")).to_have_text("No advocate has praised Acme more than once in this range.")


def test_a_stale_source_and_its_gap_are_never_shown_as_calm(store, page, visit):
    insights = scene(store)
    break_source(store)
    visit(insights, "view=alerts&brand=globex")
    expect(page.locator("h1")).to_have_text("There is no telling: nothing is coming from Bluesky.")
    expect(page.locator(".status")).to_contain_text("Stale")
    expect(page.locator("#notices")).to_contain_text(re.compile("Bluesky is stale.*The service refused"))
    expect(page.locator("#notices")).to_contain_text(re.compile("Bluesky has a gap.*3 Mar, 00:00.*06:00"))
    expect(page.locator(".alert .pill", has_text="Gap")).to_be_visible()
    expect(page.locator(".timeline .shapelayer path")).to_have_count(1)


def test_markup_stays_text_in_every_view(store, page, visit):
    insights = scene(store, MARKUP)
    break_source(store, MARKUP)
    Feed(store).send(said("link", "neutral", END - 1, f"Acme {MARKUP}", url="javascript:alert(1)"))
    visit(insights)
    injected = page.locator("img[src=x], a[*|href*='example.invalid']:not([href^='?']), a[href^=javascript]")
    for view in reversed(ANSWERS):
        show(page, view)
        expect(page.locator(".view")).to_contain_text(MARKUP)
        assert injected.count() == 0, view
    expect(page.locator(".mood .annotation-text").first).to_have_text(f"Spring sale{MARKUP}")
    page.locator(".volume .bars .point path").first.hover(force=True)
    expect(page.locator(".volume .hovertext")).to_contain_text(f"Acme{MARKUP}")
    page.get_by_role("link", name="See all").click()
    expect(page.locator("dialog .post").first).to_contain_text(f"Acme {MARKUP}")
    assert injected.count() == 0


def test_a_link_from_grafana_opens_its_posts(store, page, visit):
    chosen = f"from={START}&to={END}&brand=acme&source=,&language=,&kind=original,repost"
    visit(scene(store), f"view=creators&{chosen}&posts.brand=acme&posts.author=fern_the_fan")
    expect(page.locator("dialog .post")).to_have_count(14)
    expect(page.locator("select[name=source] :checked")).to_have_text("All sources")
    expect(page.locator("select[name=kind] :checked")).to_have_text("original, repost")


def test_the_token_opens_the_page_and_its_exports(store, page, visit):
    url = visit(scene(store), "view=creators&source=reddit", token="a long secret")
    assert httpx.get(f"{url}/api/export?format=csv", trust_env=False).status_code == 401
    for token, outcome in {"a guess": "not accepted", "a long secret": "Advocates"}.items():
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Open").click()
        expect(page.locator("main")).to_contain_text(outcome)
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Posts .csv").click()
    assert download.value.suggested_filename == "brand-report.csv"
    assert len(download.value.path().read_text().splitlines()) == 1 + 4 * 48


def test_a_wrong_address_and_a_stopped_server_are_explained(store, page, visit, servers):
    Feed(store).send(said(1, "positive"))
    visit(Insights(store), "from=someday")
    expect(page.locator("#notices")).to_contain_text("from: 'someday' is not a time")
    page.get_by_role("link", name="Start again").click()
    expect(figure(page, "Mentions")).to_have_text("1")
    servers.close()
    page.get_by_role("link", name="Creators").click()
    expect(page.locator("#notices")).to_contain_text("Not updating")
    expect(figure(page, "Mentions")).to_have_text("1")


def test_the_html_report_stands_alone_keeps_markup_as_text_and_fits_a_phone(store, page, tmp_path):
    write_html(Report(scene(store, MARKUP), Selection()), tmp_path / "report.html")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert requested == [page.url]
    expect(page.locator("script, img, a")).to_have_count(0)
    for text in (
        f"Spring sale{MARKUP}",
        f"fern_the_fan{MARKUP}",
        "battery fire",
        "a surge of negative posts",
    ):
        expect(page.locator("main")).to_contain_text(text)
    assert [line.bounding_box()["width"] > 300 for line in page.locator(".chart path").all()] == [True] * 4
    page.set_viewport_size(PHONE)
    assert page.evaluate(FITS)
