"""Every figure equals a plain recomputation, whatever was sent, corrected or deleted on the way."""

import random
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import asdict

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import PostFilter, Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR, day_start
from brandpulse.dashboards.settings import Campaign
from brandpulse.stream import amendments
from brandpulse.stream.post import Deletion
from brandpulse.stream.store import rows
from tests.dashboards.metrics import plain
from tests.dashboards.seeding import Feed, said
from tests.support import MARCH_2026

BRANDS = ("acme", "globex")
# New York's clocks go forward on 8 March.
ZONES = ("UTC", "America/New_York", "Asia/Kathmandu")
PASTED = "is the one thing that I would take to a desert island"
CAMPAIGN = Campaign(
    brand="acme",
    start=date(2026, 3, 7),
    end=date(2026, 3, 10),
    hashtags=["#Spring"],
    creators=["@Ann"],
    cost=90,
)


class World:
    """Does things to the store, and keeps its own list of what should then count."""

    def __init__(self, store, seed):
        self.store, self.feed, self.random = store, Feed(store), random.Random(seed)
        self.posts, self.labels, self.deleted, self.spam_posts, self.spam_authors = (
            {},
            {},
            set(),
            set(),
            set(),
        )

    def act(self):
        pick = self.random.choice
        new = [self.invent() for _ in range(pick([1, 8, 90]))]
        live = [post for id, post in self.posts.items() if id not in self.deleted]
        self.feed.send(*new, pick(live))
        for post in self.random.sample(live, min(len(live) - 1, 6)):
            pick([self.correct, self.correct, self.delete, self.mark_post, self.mark_author])(post)

    def invent(self):
        pick, id = self.random.choice, str(len(self.posts))
        label = pick([*rows.OUTCOMES, "positive", "negative"])
        words = pick([PASTED, "ok", "#spring", f"thought number {id} is long enough to be nobody else's"])
        self.posts[id] = post = said(
            id,
            label,
            MARCH_2026 + self.random.randrange(12 * 24) * HOUR + pick([0, -1, int(id)]),
            f"{pick(['Acme', 'Acme', 'Globex', 'Acme and Globex'])} {words}",
            source=pick(["x", "x", "bluesky"]),
            language=pick(["en", "en", "vi"]),
            author=pick([None, "ann", "bao", "cy", "dee", f"once{id}"]),
            followers=pick([None, 0, self.random.randrange(10**9)]),
            engagement=pick([None, 0, self.random.randrange(500)]),
            repost_of=pick([None, None, None, "0"]),
        )
        self.labels |= {(id, brand): label for brand in BRANDS if brand in post.text.lower()}
        return post

    def correct(self, post):
        brand = self.random.choice([brand for brand in BRANDS if (post.id, brand) in self.labels])
        self.labels[post.id, brand] = label = self.random.choice(rows.OUTCOMES[:3])
        amendments.correct_label(self.store, key(post), brand, label)

    def delete(self, post):
        self.deleted.add(post.id)
        self.feed.send(Deletion(post.source, post.id))

    def mark_post(self, post):
        self.spam_posts ^= {post.id}
        amendments.mark_post(self.store, key(post), post.id in self.spam_posts)

    def mark_author(self, post):
        if post.author:
            self.spam_authors ^= {who := (post.source, post.author)}
            amendments.mark_author(self.store, rows.author_key(*who), who in self.spam_authors)

    def mentions(self):
        found, seen = [], set()
        for post in sorted(self.posts.values(), key=lambda post: (post.created_at, key(post))):
            if post.id in self.deleted | self.spam_posts or (post.source, post.author) in self.spam_authors:
                continue
            kind = "repost" if post.repost_of else "copy" if post.text in seen else "original"
            if PASTED in post.text and not post.repost_of:
                seen.add(post.text)
            about = (
                post.source,
                post.language,
                post.author,
                post.followers,
                post.engagement,
                "#" in post.text,
            )
            found += [
                plain.Mention(post.id, brand, post.created_at, self.labels[post.id, brand], *about, kind)
                for brand in BRANDS
                if (post.id, brand) in self.labels
            ]
        return found

    def selection(self, zone):
        pick = self.random.choice
        moments = [day_start(date(2026, 3, day), zone) for day in range(1, 14)]
        moments = pick([moments, [moment + self.random.randrange(DAY) for moment in moments]])
        stored = self.store.names().values()
        return Selection(
            *sorted(self.random.sample(moments, 2)),
            brands=pick([(), ("acme",), ("globex",)]),
            sources=pick([(), (), ("x",) * ("x" in stored)]),
            languages=pick([(), (), ("vi",), ("en", "vi")]),
            kinds=pick([(), (), ("original",), ("repost", "copy")]),
        )


class Check:
    def __init__(self, insights, mentions, selection):
        self.insights, self.zone, self.all, self.selection = insights, insights.zone, mentions, selection
        self.brands = selection.brands or BRANDS
        self.first, self.last = (end(m.time for m in mentions) for end in (min, max))

    def chosen(self, brand=None, start=None, end=None):
        asked = self.selection
        return [
            m
            for m in self.all
            if (start or asked.start) <= m.time < (end or asked.end) and brand in (None, m.brand)
            if m.source in (asked.sources or [m.source]) and m.language in (asked.languages or [m.language])
            if m.kind in (asked.kinds or [m.kind])
        ]

    def days(self, start, end):
        first, last = (plain.day(at, self.zone) for at in (max(start, self.first), min(end - 1, self.last)))
        return (last - first).days + 1

    def figures(self, brand, *span):
        own = self.chosen(brand, *span)
        voice = plain.ratio(len(own), len(self.chosen(None, *span)))
        return plain.summary(own) | plain.audience(own) | {"share_of_voice": voice}

    def spans(self, brand, earlier):
        start, end = self.selection.start, self.selection.end
        times = [m.time for m in self.all if m.brand == brand]
        within = sum(earlier <= time < end for time in times)
        first, last = (min(times), max(times)) if within else (self.first, self.last)
        since, until = max(first, earlier), min(last, end)
        bare = max(since - earlier, end - until)
        return self.first < start and (bare <= (end - start) / 20 or within * bare < 5 * (until - since))

    def overview(self):
        start, end = self.selection.start, self.selection.end
        first, last = (plain.day(at, self.zone) for at in (start, end))
        whole_days = (day_start(first, self.zone), day_start(last, self.zone)) == (start, end)
        earlier = day_start(first - (last - first), self.zone) if whole_days else 2 * start - end
        for brand, row in zip(self.brands, self.insights.overview(self.selection), strict=True):
            now, before = self.figures(brand), self.figures(brand, earlier, start)
            kinds = plain.grouped(self.chosen(brand), lambda m: m.kind)
            agree(row, now | {"original_net_sentiment": plain.summary(kinds["original"])["net_sentiment"]})
            assert [row.originals, row.reposts, row.copies] == [
                len(kinds[kind]) for kind in ("original", "repost", "copy")
            ]
            relative = ("mentions", "authors", "reach", "engagement")
            for name in (*relative, "net_sentiment", "polarity", "share_of_voice"):
                needed = BRANDS if name == "share_of_voice" else [brand]
                previous = before[name] if all(self.spans(each, earlier) for each in needed) else None
                change = None if None in (previous, now[name]) else now[name] - previous
                change = plain.ratio(change, previous) if name in relative and change is not None else change
                agree(row, {f"previous_{name}": previous, f"{name}_change": change})

    def series(self):
        for interval in ("6h", "1d", "1w"):
            points = self.insights.series(self.selection, interval)
            assert sum(p.mentions for p in points) == sum(len(self.chosen(brand)) for brand in self.brands)
            for point in points:
                span = max(point.time, self.selection.start), min(point.end, self.selection.end)
                agree(point, self.figures(point.brand, *span), but=("authors", "reach", "engagement"))

    def breakdown(self):
        for by in ("source", "language", "kind"):
            chosen = [m for m in self.chosen() if m.brand in self.brands]
            parts = plain.grouped(chosen, lambda m, by=by: (m.brand, getattr(m, by)))
            for row in self.insights.breakdown(self.selection, by):
                part = parts.pop((row.brand, row.value))
                agree(
                    row, plain.summary(part) | {"share": plain.ratio(len(part), len(self.chosen(row.brand)))}
                )
            assert not parts

    def influencers(self):
        days = self.days(self.selection.start, self.selection.end)
        for role, side, other in (
            ("advocate", "positive", "negative"),
            ("detractor", "negative", "positive"),
        ):
            found = plain.grouped(self.insights.influencers(self.selection, role, 4), lambda row: row.brand)
            for brand in self.brands:
                authors = plain.by_author(self.chosen(brand))
                merits = [
                    (counts[side] > 1, plain.score(own, side, self.zone))
                    for own in authors.values()
                    if (counts := plain.summary(own))[side] > counts[other]
                ]
                best = [score for _, score in sorted(merits, reverse=True)[:4]]
                assert [row.score for row in found[brand]] == pytest.approx(best, abs=1e-4)
                for row in found[brand]:
                    own = authors[row.source, row.author]
                    agree(
                        row, plain.author(own, days, self.zone) | {"score": plain.score(own, side, self.zone)}
                    )

    def campaign(self):
        start, end = (day_start(day, self.zone) for day in (CAMPAIGN.start, CAMPAIGN.end + timedelta(1)))
        selection = Selection(**asdict(self.selection) | {"start": None, "end": None, "brands": ()})
        [result] = self.insights.campaigns(selection)
        during, before = (self.figures("acme", *span) for span in ((start, end), (start - 7 * DAY, start)))
        own = [m for m in self.chosen("acme", start, end) if m.tagged or m.author == "ann"]
        positive = sum(m.label == "positive" for m in own)
        expected = {name: during[name] for name in ("mentions", "positive", "net_sentiment")} | {
            "baseline_net_sentiment": before["net_sentiment"],
            "campaign_mentions": len(own),
            "campaign_positive": positive,
            "campaign_reach": plain.audience(own)["reach"],
            "campaign_engagement": plain.audience(own)["engagement"],
            "cost_per_positive": 90 / during["positive"] if during["positive"] else None,
            "cost_per_campaign_positive": 90 / positive if positive else None,
        }
        agree(result, expected)
        if result.rivals and result.sentiment_lift is not None:
            since = result.baseline_start
            until = min(end, max(m.time for m in self.all if m.brand == "acme") + 1)
            rival, earlier = (self.figures("globex", *span) for span in ((start, until), (since, start)))
            growth = during["mentions"] / before["mentions"] / (rival["mentions"] / earlier["mentions"])
            nets = [period["net_sentiment"] for period in (during, before, rival, earlier)]
            agree(
                result,
                {"volume_lift": 100 * growth - 100, "sentiment_lift": nets[0] - nets[1] - nets[2] + nets[3]},
            )
        cards = {(card.source, "ann"): card for card in self.insights.creators(selection) if card.posts}
        for who, posts in plain.by_author(m for m in own if m.author == "ann").items():
            tagged = {"tagged_posts": sum(m.tagged for m in posts)}
            agree(cards.pop(who), plain.author(posts, self.days(start, end), self.zone) | tagged)
        assert not cards

    def posts(self):
        chosen = [m for m in self.chosen() if m.brand in self.brands]
        for wanted, keep in (
            (PostFilter(), lambda m: True),
            (
                PostFilter(label="negative", author="@Ann"),
                lambda m: (m.label, m.author) == ("negative", "ann"),
            ),
            (PostFilter(term="#Spring"), lambda m: m.tagged),
        ):
            found = self.insights.posts(self.selection, wanted, 1000)
            expected = [(m.time, m.id, m.brand, m.label, m.kind) for m in chosen if keep(m)]
            assert sorted((p.time, p.id, p.brand, p.label or "unscored", p.kind) for p in found) == sorted(
                expected
            )
            assert [p.time for p in found] == sorted((p.time for p in found), reverse=True)
            assert self.insights.posts(self.selection, wanted, 3, 2) == found[2:5]


def key(post):
    return rows.post_key(post.source, post.id)


def agree(row, expected, but=()):
    """Intervals are rounded to two places."""
    expected = {name: figure for name, figure in expected.items() if name not in but}
    assert {name: getattr(row, name) for name in expected} == pytest.approx(expected, abs=0.00501)


@pytest.mark.parametrize("seed", range(18))
def test_every_figure_equals_a_plain_recomputation(store, seed):
    world, zone = World(store, seed), ZoneInfo(ZONES[seed % len(ZONES)])
    insights = Insights(store, zone=zone, campaigns={"spring": CAMPAIGN})
    for _ in range(6):
        world.act()
        check = Check(insights, world.mentions(), world.selection(zone))
        for part in ("overview", "series", "breakdown", "influencers", "campaign", "posts"):
            getattr(check, part)()

    restarted = Insights(store, zone=zone, campaigns={"spring": CAMPAIGN})
    for question in ("overview", "influencers", "drivers", "campaigns", "posts"):
        assert getattr(restarted, question)(Selection()) == getattr(insights, question)(Selection())
