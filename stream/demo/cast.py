"""The invented brands and people of the demo: three food delivery apps, and who talks about them."""

from dataclasses import dataclass

from brandpulse.stream.brands import Brand


@dataclass(frozen=True)
class Company:
    """`moods` weighs negative, neutral and positive posts. The last two fields are phrasebook topics."""

    brand: Brand
    daily_posts: int
    moods: tuple[int, int, int]
    strength: str
    weakness: str


@dataclass(frozen=True)
class Person:
    handle: str
    source: str
    language: str
    followers: int


NOMVIO = Company(Brand.from_name("Nomvio"), 260, (20, 36, 44), strength="riders", weakness="missing")
BENTORO = Company(Brand.from_name("Bentoro"), 200, (38, 34, 28), strength="deals", weakness="late")
ZUPPIO = Company(Brand.from_name("Zuppio"), 130, (28, 36, 36), strength="food", weakness="fees")
COMPANIES = (NOMVIO, BENTORO, ZUPPIO)

SOURCES = {"x": 40, "bluesky": 25, "youtube": 15, "reddit": 10, "mastodon": 10}
LANGUAGES = {"en": 65, "vi": 35}

ADVOCATE = Person("linh_tastes_saigon", "x", "en", 48_200)
DETRACTOR = Person("grumpy_fork_diaries", "bluesky", "en", 12_900)
# One post of theirs goes viral, which must not make them the top advocate.
LUCKY = Person("theo_posted_once", "x", "en", 310)
# Each of the campaign's creators, with the reactions that a post of theirs draws per follower.
CREATORS = {
    Person("midnight_mai_eats", "youtube", "vi", 86_000): 0.02,
    Person("noodle_owl_kai", "x", "en", 31_500): 0.03,
    Person("bep_dem_cua_vy", "bluesky", "vi", 18_400): 0.012,
    Person("rafa_famous_bites", "x", "en", 142_000): 0.001,
}
