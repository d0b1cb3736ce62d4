"""Four weeks of talk about three brands, with a campaign and a crisis, and then a day at a time for ever."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import accumulate, chain, count, takewhile
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from brandpulse.stream.demo import cast
from brandpulse.stream.demo.cast import NOMVIO, Company, Person
from brandpulse.stream.demo.phrasebook import Phrasebook
from brandpulse.stream.post import Post

ZONE = ZoneInfo("Asia/Ho_Chi_Minh")
HOUR_MS = 3_600_000
HASHTAG = "#NomvioNights"

# Days count from the story's first. The last day of history is yesterday, up to the evening rush.
LAST_DAY, LIVE_HOUR = 28, 17
CAMPAIGN_DAYS = range(17, 24)
CRISIS_DAY, CRISIS_HOUR, CRISIS_POSTS = 26, 11, 240

_RHYTHM = list(
    accumulate([0, 4, 2, 1, 1, 1, 2, 4, 7, 9, 9, 11, 15, 17, 14, 10, 9, 10, 13, 17, 19, 17, 14, 10, 7])
)
_TOPICS = ("negative", "neutral", "positive", "switch")
_CROWD = 6000
_REGULARS = 40
_REGULAR_SHARE = 0.08
# Only about one in four of these finds a post on their own network to pass on.
_REPOST_SHARE = 0.3
_POSTS_BEFORE_REPOSTS = 40
_SWITCH_PERCENT = 1.2
# The usual reactions to a post, per follower.
_APPEAL = 0.01


class Draft(NamedTuple):
    hour: float
    person: Person
    text: str
    appeal: float = _APPEAL
    reposts: bool = False


class Story:
    """The same seed tells the same story on any date. No post carries a label."""

    def __init__(self, today: date, seed: int = 1) -> None:
        self._first_day = today - timedelta(days=LAST_DAY + 1)
        self._random = Random(seed)
        self._books = {language: Phrasebook(language, self._random) for language in cast.LANGUAGES}
        self._crowd = [self._invent_person(300) for _ in range(_CROWD)]
        self._regulars = {
            company: [self._invent_person(1500) for _ in range(_REGULARS)] for company in cast.COMPANIES
        }
        self._ids = count(1)
        self.live_from = self._midnight(LAST_DAY) + LIVE_HOUR * HOUR_MS
        self.crisis_from = self._midnight(CRISIS_DAY) + CRISIS_HOUR * HOUR_MS
        posts = [post for day in range(LAST_DAY + 1) for post in self._day(day)]
        self.history = list(takewhile(lambda post: written_at(post) < self.live_from, posts))
        self.live: Iterator[Post] = chain(
            posts[len(self.history) :], chain.from_iterable(map(self._day, count(LAST_DAY + 1)))
        )

    def date_of(self, day: int) -> date:
        return self._first_day + timedelta(days=day)

    def _midnight(self, day: int) -> int:
        return int(datetime.combine(self.date_of(day), time(), ZONE).timestamp()) * 1000

    def _day(self, day: int) -> list[Post]:
        drafts = [*self._planted(day)]
        for company in cast.COMPANIES:
            drafts += self._chatter(company)
        if day in CAMPAIGN_DAYS:
            drafts += self._campaign(day - CAMPAIGN_DAYS.start)
        if day == CRISIS_DAY:
            drafts += self._crisis()
        midnight = self._midnight(day)
        posts: list[Post] = []
        for draft in sorted(drafts, key=lambda draft: draft.hour):
            posts.append(self._publish(draft, midnight, posts))
        return posts

    def _chatter(self, company: Company) -> Iterator[Draft]:
        """Each mood is spread evenly over the day's rhythm, so that no chance cluster upstages the crisis."""
        random = self._random
        rivals = [other.brand.name for other in cast.COMPANIES if other is not company]
        for topic, percent in zip(_TOPICS, (*company.moods, _SWITCH_PERCENT), strict=True):
            posts = round(company.daily_posts * percent / 100 * random.gauss(1, 0.08))
            for turn in range(posts):
                regular = random.random() < _REGULAR_SHARE
                person = self._regular(company, topic) if regular else random.choice(self._crowd)
                yield self._draft(person, topic, company, random.choice(rivals))._replace(
                    hour=_hour_after((turn + random.random()) / posts),
                    reposts=not regular and random.random() < _REPOST_SHARE,
                )

    def _regular(self, company: Company, topic: str) -> Person:
        """A brand's regulars are in order from its sourest to its fondest, and overlap in what they post."""
        leaning = {"negative": 0, "neutral": 0.5}.get(topic, 1)
        return self._regulars[company][int(_REGULARS * self._random.triangular(0, 1, leaning))]

    def _planted(self, day: int) -> Iterator[Draft]:
        for turn in range(2 + day % 2):
            topic = "positive" if turn or day % 5 else "neutral"
            yield self._draft(cast.ADVOCATE, topic)._replace(appeal=0.025)
        for _ in range(1 + day % 2):
            yield self._draft(cast.DETRACTOR, "negative")
        if day == CAMPAIGN_DAYS.stop:
            yield self._draft(cast.LUCKY, "positive")._replace(appeal=60)

    def _campaign(self, day: int) -> Iterator[Draft]:
        random = self._random
        for _ in range((60, 85, 100, 105, 100, 90, 75)[day]):
            topic = random.choices(["campaign", "campaign_question", "campaign_complaint"], [86, 10, 4])[0]
            yield self._draft(random.choice(self._crowd), topic)
        for turn, (creator, appeal) in enumerate(cast.CREATORS.items()):
            if (day + turn) % 3 != 2:
                # A creator whose audience does not care is not trying very hard either.
                topic = "campaign_question" if day % 2 and appeal < _APPEAL else "campaign"
                yield self._draft(creator, topic)._replace(appeal=appeal)
        for _ in range(14):
            yield self._draft(random.choice(self._crowd), "seeding")._replace(appeal=0)

    def _crisis(self) -> Iterator[Draft]:
        """A billing fault: complaints peak within the hour, and die down over the next two."""
        for _ in range(CRISIS_POSTS):
            hour = CRISIS_HOUR + self._random.triangular(0, 3, 0.4)
            yield self._draft(self._random.choice(self._crowd), "crisis")._replace(hour=hour, appeal=0.05)
        yield self._draft(cast.DETRACTOR, "crisis")._replace(hour=CRISIS_HOUR + 0.1, appeal=0.2)

    def _draft(self, person: Person, topic: str, company: Company = NOMVIO, rival: str = "") -> Draft:
        name = company.brand.name
        text = self._books[person.language].write(
            topic,
            brand=f"@{name}" if self._random.random() < 0.3 else name,
            rival=rival,
            strength=f"{{{company.strength}}}",
            weakness=f"{{{company.weakness}}}",
            hashtag=HASHTAG,
        )
        return Draft(_hour_after(self._random.random()), person, text)

    def _publish(self, draft: Draft, midnight: int, earlier: list[Post]) -> Post:
        person = draft.person
        post = Post(
            person.source,
            f"synthetic-{next(self._ids)}",
            draft.text,
            created_at=midnight + int(draft.hour * HOUR_MS),
            author=person.handle,
            followers=person.followers,
            engagement=int(person.followers * draft.appeal * self._random.lognormvariate(0, 0.6)),
            language=person.language,
        )
        if draft.reposts and len(earlier) > _POSTS_BEFORE_REPOSTS:
            original = self._random.choice(earlier)
            if original.repost_of is None and original.source == post.source:
                post.text, post.language = original.text, original.language
                post.repost_of, post.engagement = original.id, 0
        return post

    def _invent_person(self, typical_followers: int) -> Person:
        random = self._random
        language = random.choices(list(cast.LANGUAGES), list(cast.LANGUAGES.values()))[0]
        source = random.choices(list(cast.SOURCES), list(cast.SOURCES.values()))[0]
        handle = self._books[language].fill("{name}{_|.|}{hobby}") + str(random.randrange(10, 1000))
        return Person(handle, source, language, int(typical_followers * random.lognormvariate(0, 1.1)))


def _hour_after(share: float) -> float:
    """When this share of a day's posts has been written."""
    return float(np.interp(share * _RHYTHM[-1], _RHYTHM, range(25)))


def written_at(post: Post) -> int:
    assert post.created_at is not None
    return post.created_at
