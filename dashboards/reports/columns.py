"""The report's tables, declared once for the terminal, the page and the workbook."""

from typing import Literal, NamedTuple

Style = Literal["text", "brand", "time", "count", "decimal", "signed", "percent", "change"]


class Column(NamedTuple):
    """`field` names a field of a metrics row. The terminal has room for only the `brief` columns."""

    title: str
    field: str
    style: Style = "count"
    brief: bool = False

    @property
    def is_number(self) -> bool:
        return self.style not in ("text", "brand", "time")


BRAND = Column("Brand", "brand", "brand", brief=True)
MENTIONS = Column("Mentions", "mentions")
NET = Column("Net sentiment", "net_sentiment", "signed", brief=True)
OUTCOMES = [Column(name.capitalize(), name) for name in ("positive", "neutral", "negative", "unscored")]

SENTIMENT = [
    BRAND,
    MENTIONS,
    *OUTCOMES,
    NET,
    Column("95% low", "net_sentiment_low", "signed"),
    Column("95% high", "net_sentiment_high", "signed"),
    Column("Polarity", "polarity", "signed"),
]
AUDIENCE = [
    BRAND,
    Column("Share of voice", "share_of_voice", "percent", brief=True),
    Column("Authors", "authors", brief=True),
    Column("Reach", "reach", brief=True),
    Column("Engagement", "engagement", brief=True),
    Column("Originals", "originals"),
    Column("Reposts", "reposts"),
    Column("Pasted copies", "copies"),
    Column("Net, originals only", "original_net_sentiment", "signed"),
]
CHANGES = [
    BRAND,
    Column("Mentions", "mentions_change", "change", brief=True),
    Column("Net sentiment, points", "net_sentiment_change", "signed", brief=True),
    Column("Polarity, points", "polarity_change", "signed"),
    Column("Share of voice, points", "share_of_voice_change", "signed", brief=True),
    Column("Authors", "authors_change", "change", brief=True),
    Column("Reach", "reach_change", "change"),
    Column("Engagement", "engagement_change", "change"),
]
SERIES = [BRAND, Column("From", "time", "time"), MENTIONS, *OUTCOMES, NET]
SHARES = [BRAND, Column("Group", "value", "text"), MENTIONS, Column("Share", "share", "percent"), NET]
DRIVERS = [
    BRAND,
    Column("Posts that are", "label", "text"),
    Column("Term", "term", "text"),
    Column("In these posts", "share", "percent"),
    Column("In the usual talk", "usual_share", "percent"),
    Column("Example", "example", "text"),
]
AUTHOR = [
    Column("Author", "author", "text", brief=True),
    Column("Source", "source", "text"),
    Column("Posts", "posts", brief=True),
    NET,
    Column("Reach", "reach", brief=True),
    Column("Amplification", "amplification", "decimal"),
    Column("Passion", "passion", "decimal"),
]
INFLUENCERS = [BRAND, Column("Role", "role", "text", brief=True), Column("Rank", "rank"), *AUTHOR]
CREATORS = [Column("Campaign", "campaign", "text"), *AUTHOR, Column("Tagged posts", "tagged_posts")]
CAMPAIGNS = [
    Column("Campaign", "name", "text"),
    BRAND,
    Column("From", "start", "time"),
    Column("Until", "end", "time"),
    Column("Lift in mentions", "volume_lift", "change"),
    Column("95% low", "volume_lift_low", "change"),
    Column("95% high", "volume_lift_high", "change"),
    Column("Lift in net sentiment", "sentiment_lift", "signed"),
    Column("95% low", "sentiment_lift_low", "signed"),
    Column("95% high", "sentiment_lift_high", "signed"),
    Column("Campaign posts", "campaign_mentions"),
    Column("Cost", "cost", "decimal"),
    Column("Cost per positive mention", "cost_per_positive", "decimal"),
    Column("Currency", "currency", "text"),
    Column("Conclusion", "conclusion", "text"),
]
ALERTS = [
    Column("Raised", "time", "time", brief=True),
    Column("Alert", "title", "text", brief=True),
    Column("About", "drivers", "text", brief=True),
    Column("Spread by", "authors", "text"),
    Column("What happened", "text", "text"),
]
# Titled as `brandpulse replay` reads them.
POSTS = [
    Column("created_at", "time", "time"),
    Column("brand", "brand", "text"),
    Column("label", "label", "text"),
    Column("text", "text", "text"),
    *(Column(name, name, "text") for name in ("author", "source", "language", "kind")),
    *(Column(name, name) for name in ("followers", "engagement", "confidence")),
    *(Column(name, name, "text") for name in ("model_label", "id", "url")),
]
