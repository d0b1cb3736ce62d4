"""The rows that the metrics return, and that the API sends as they are.

Rows are flat, for Grafana. Times are Unix milliseconds, and an `end` is excluded. Shares and relative
changes are in percent, and `low` and `high` bound a 95% interval. What is unknown is None.
"""

from typing import Literal

from msgspec import Struct

Outcome = Literal["negative", "neutral", "positive", "unscored"]
Leaning = Literal["negative", "positive"]
Kind = Literal["original", "repost", "copy"]
Role = Literal["advocate", "detractor"]
Dimension = Literal["source", "language", "kind"]
Verdict = Literal["up", "down", "unclear", "unknown"]


class Status(Struct):
    first: int | None
    last: int | None
    now: int
    timezone: str
    mentions: int
    stale_sources: int
    # Differs whenever the stored mentions do.
    version: str
    # The posts are the demo's.
    synthetic: bool


class BrandRow(Struct):
    id: str
    name: str
    mentions: int
    # Named in the settings or by --brand, and not only found in the store.
    configured: bool


class Choice(Struct):
    text: str
    value: str


class Summary(Struct):
    mentions: int
    positive: int
    neutral: int
    negative: int
    unscored: int
    net_sentiment: float | None
    net_sentiment_low: float | None
    net_sentiment_high: float | None
    polarity: float | None
    polarity_low: float | None
    polarity_high: float | None


class Overview(Summary):
    brand: str
    name: str
    start: int
    end: int
    share_of_voice: float | None
    authors: int | None
    reach: int | None
    engagement: int | None
    originals: int
    reposts: int
    copies: int
    original_net_sentiment: float | None
    # The rest are None unless the stored posts span both periods.
    previous_start: int | None = None
    previous_mentions: int | None = None
    previous_net_sentiment: float | None = None
    previous_polarity: float | None = None
    previous_share_of_voice: float | None = None
    previous_authors: int | None = None
    previous_reach: int | None = None
    previous_engagement: int | None = None
    # In percent.
    mentions_change: float | None = None
    authors_change: float | None = None
    reach_change: float | None = None
    engagement_change: float | None = None
    # In points.
    net_sentiment_change: float | None = None
    polarity_change: float | None = None
    share_of_voice_change: float | None = None


class Point(Summary):
    time: int
    end: int
    brand: str
    name: str
    share_of_voice: float | None


class Share(Summary):
    """A brand's mentions from one source, in one language, or of one kind."""

    brand: str
    value: str
    share: float


class Driver(Struct):
    brand: str
    label: str
    rank: int
    term: str
    type: Literal["word", "phrase", "hashtag"]
    # Of the `sample` posts that were read, `posts` hold the term.
    posts: int
    sample: int
    share: float
    usual_share: float | None
    score: float
    example: str
    example_author: str | None
    example_url: str | None


class AuthorFigures(Struct):
    brand: str
    author: str
    source: str | None
    posts: int
    originals: int
    positive: int
    neutral: int
    negative: int
    net_sentiment: float | None
    # Their largest follower count.
    reach: int | None
    engagement: int | None
    amplification: float | None
    active_days: int
    passion: float | None


class Influencer(AuthorFigures):
    role: Role
    rank: int
    score: float


class Creator(AuthorFigures):
    campaign: str
    tagged_posts: int


class CampaignResult(Struct):
    """A verdict is `unclear` when the interval holds zero, and `unknown` when there is no interval."""

    campaign: str
    name: str
    brand: str
    start: int
    end: int
    baseline_start: int | None
    state: Literal["planned", "running", "finished"]
    # The brand ids that served as the control, with commas.
    rivals: str
    mentions: int
    positive: int
    net_sentiment: float | None
    baseline_mentions: int | None
    baseline_net_sentiment: float | None
    # In percent.
    volume_lift: float | None
    volume_lift_low: float | None
    volume_lift_high: float | None
    volume_verdict: Verdict
    # In points of net sentiment.
    sentiment_lift: float | None
    sentiment_lift_low: float | None
    sentiment_lift_high: float | None
    sentiment_verdict: Verdict
    # The result in plain sentences, with the reason when the data cannot tell.
    conclusion: str
    # Mentions with one of its hashtags or by one of its creators; all, if it names neither.
    campaign_mentions: int
    campaign_positive: int
    campaign_copies: int
    campaign_reach: int | None
    campaign_engagement: int | None
    cost: float | None
    currency: str
    cost_per_positive: float | None
    cost_per_campaign_positive: float | None
    cost_per_extra_positive: float | None


class CampaignDay(Struct):
    time: int
    end: int
    campaign: str
    period: Literal["before", "during"]
    mentions: int
    net_sentiment: float | None
    rival_mentions: int | None
    rival_net_sentiment: float | None


class Alert(Struct):
    """Raised at `time` for a surge that ran from `start` to `end`. One about a source has no brand."""

    id: str
    kind: Literal["negativity", "volume", "stale", "gap"]
    brand: str | None
    time: int
    start: int
    end: int
    ongoing: bool
    title: str
    text: str
    source: str | None = None
    # From `start` to `time`.
    mentions: int | None = None
    negative: int | None = None
    expected_mentions: float | None = None
    expected_negative: float | None = None
    # With commas, strongest first.
    drivers: str = ""
    authors: str = ""

    def story(self) -> str:
        """The text with the drivers and authors, for where there is room for one paragraph only."""
        causes = (("About", self.drivers), ("Led by", self.authors))
        return self.text + "".join(f" {heading}: {names}." for heading, names in causes if names)


class Annotation(Struct, rename="camel"):
    """Escaped, because Grafana renders the title and the text as HTML."""

    time: int
    time_end: int
    title: str
    text: str
    tags: str


class SourceRow(Struct):
    source: str
    state: Literal["live", "stale", "stopped"]
    last_heard: int | None
    age_seconds: float | None
    detail: str
    # Stretches whose posts were missed.
    gaps: int
    missed_seconds: float


class PostRow(Struct):
    """One mention. `id`, `text` and `url` are None once the text has expired; `key` always names the post."""

    key: str
    time: int
    brand: str
    source: str
    id: str | None
    author: str | None
    text: str | None
    url: str | None
    language: str
    label: str | None
    model_label: str | None
    confidence: int | None
    corrected: bool
    kind: Kind
    followers: int | None
    engagement: int | None
    spam: bool
    # Its author is marked, so undoing the post's own mark would not count it again.
    spam_author: bool
