"""Four weeks of talk about three brands, with a campaign and a crisis, and then a day at a time for ever."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import accumulate, chain, count, takewhile
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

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
    accumulate([4, 2, 1, 1, 1, 2, 4, 7, 9, 9, 11, 15, 17, 14, 10, 9, 10, 13, 17, 19, 17, 14, 10, 7])
)
_MOODS = ("negative", "neutral", "positive")
_CROWD = 6000
_REPOST_SHARE = 0.1
_SWITCH_SHARE = 0.012
_REACTIONS_PER_FOLLOWER = 0.01


class Draft(NamedTuple):
    hour: float
    person: Person
    text: str
    appeal: float = _REACTIONS_PER_FOLLOWER


class Story:
    """The same seed tells the same story on any date. No post carries a label."""

    def __init__(self, today: date, seed: int = 1) -> None:
        self._first_day = today - timedelta(days=LAST_DAY + 1)
        self._random = Random(seed)
        self._books = {language: Phrasebook(language, self._random) for language in cast.LANGUAGES}
        self._crowd = [self._invent_person() for _ in range(_CROWD)]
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
        drafts = [*self._regulars(day)]
        for company in cast.COMPANIES:
            drafts += self._chatter(company)
        if day in CAMPAIGN_DAYS:
            drafts += self._campaign(day - CAMPAIGN_DAYS.start)
        if day == CRISIS_DAY:
            drafts += self._crisis()
        midnight = self._midnight(day)
        posts: list[Post] = []
        for draft in sorted(drafts, key=lambda draft: draft.hour):
            posts.append(self._publish(draft, midnight, posts[-12:]))
        return posts

    def _chatter(self, company: Company) -> Iterator[Draft]:
        random = self._random
        rivals = [other.brand.name for other in cast.COMPANIES if other is not company]
        for _ in range(round(company.daily_posts * random.gauss(1, 0.05))):
            topic = "switch" if random.random() < _SWITCH_SHARE else random.choices(_MOODS, company.moods)[0]
            yield self._draft(random.choice(self._crowd), topic, company, rival=random.choice(rivals))

    def _regulars(self, day: int) -> Iterator[Draft]:
        for _ in range(1 + day % 2):
            yield self._draft(cast.ADVOCATE, "positive")._replace(appeal=0.025)
        if day % 3:
            yield self._draft(cast.DETRACTOR, "negative")
        if day == CAMPAIGN_DAYS.stop:
            yield self._draft(cast.LUCKY, "positive")._replace(appeal=60)

    def _campaign(self, day: int) -> Iterator[Draft]:
        for _ in range((50, 75, 95, 100, 95, 85, 70)[day]):
            yield self._draft(self._random.choice(self._crowd), "campaign")
        for turn, (creator, appeal) in enumerate(cast.CREATORS.items()):
            if (day + turn) % 3 != 2:
                yield self._draft(creator, "campaign")._replace(appeal=appeal)
        for _ in range(14):
            yield self._draft(self._random.choice(self._crowd), "seeding")._replace(appeal=0)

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
        hour = self._random.choices(range(24), cum_weights=_RHYTHM)[0] + self._random.random()
        return Draft(hour, person, text)

    def _publish(self, draft: Draft, midnight: int, recent: list[Post]) -> Post:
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
        shareable = [
            seen
            for seen in recent
            if (seen.source, seen.language, seen.repost_of) == (post.source, post.language, None)
        ]
        is_chatter = draft.appeal == _REACTIONS_PER_FOLLOWER and person is not cast.DETRACTOR
        if shareable and is_chatter and self._random.random() < _REPOST_SHARE:
            original = max(shareable, key=lambda seen: seen.engagement or 0)
            post.text, post.repost_of, post.engagement = original.text, original.id, 0
        return post

    def _invent_person(self) -> Person:
        random = self._random
        language = random.choices(list(cast.LANGUAGES), list(cast.LANGUAGES.values()))[0]
        source = random.choices(list(cast.SOURCES), list(cast.SOURCES.values()))[0]
        handle = self._books[language].fill("{name}{_|.|}{hobby}") + str(random.randrange(10, 1000))
        return Person(handle, source, language, int(random.lognormvariate(5.6, 1.3)))


def written_at(post: Post) -> int:
    assert post.created_at is not None
    return post.created_at
