"""Which adapters may read a document, going by its keys."""

from brandpulse.stream.formats import wire
from brandpulse.stream.formats.networks import (
    bluesky,
    facebook,
    mastodon,
    reddit,
    tiktok,
    x_archive,
    x_v1,
    x_v2,
    x_web,
    youtube,
    zeeschuimer,
)
from brandpulse.stream.formats.networks.base import Adapter, Notes
from brandpulse.stream.formats.values import Document
from brandpulse.stream.post import Item

# In the order in which they are tried. Spaces part the keys that are needed, | the alternatives,
# and ! marks those that must not be there.
_FORMATS: list[tuple[str, Adapter]] = [
    (f"{wire.KEY} post|deletion|notice|rejection", wire.read),
    ("source_platform data", zeeschuimer.read_capture),
    ("did time_us", bluesky.read_v1),
    ("$type", bluesky.read_v2),
    ("uri record", bluesky.read_view),
    ("feed !text", bluesky.read_feed),
    ("event payload|stream !text", mastodon.read_frame),
    ("account content", mastodon.read_status),
    ("kind data", reddit.read_listing),
    ("subreddit|link_id|subreddit_id created_utc|created body|title !text", reddit.read_post),
    ("kind items", youtube.read_page),
    ("snippet !text", youtube.read_resource),
    ("object entry", facebook.read_webhook),
    ("object field value", facebook.read_change),
    (
        "created_time|message|comments|posts|feed !text|body|content|comment|created_at|date",
        facebook.read_node,
    ),
    ("id createTime desc|video", tiktok.read_video),
    ("cid aweme_id", tiktok.read_comment),
    ("legacy|__typename !text", x_web.read_graphql),
    ("id date rawContent|renderedContent|tcooutlinks|retweetedTweet", x_web.read_scraped),
    ("data !text", x_v2.read_page),
    ("text|full_text retweeted_status|extended_tweet", x_v1.read_post),
    ("text|full_text id_str user|entities", x_v1.read_post),
    (f"id|text {'|'.join(x_v2.POST_KEYS)}", x_v2.read_post),
    ("verb postedTime body", x_v1.read_activity),
    ("tweet", x_archive.read_post),
    ("noteTweet", x_archive.read_long_text),
    ("delete !text", x_v1.read_deletion),
    (f"{'|'.join(x_v1.NOTICES)} !text|id", x_v1.read_notice),
    ("meta|errors|connection_issue|detail !data|text", x_v2.read_empty_page),
    ("id action reason created_at !text", x_v2.read_compliance),
]
_RULES = [
    ([(not keys.startswith("!"), frozenset(keys.lstrip("!").split("|"))) for keys in rule.split()], adapter)
    for rule, adapter in _FORMATS
]


def adapters_for(keys: frozenset[str]) -> list[Adapter]:
    return [
        adapter
        for conditions, adapter in _RULES
        if all(keys.isdisjoint(alternatives) != needed for needed, alternatives in conditions)
    ]


def in_light_of(notes: Notes, document: Document, item: Item) -> Item:
    """The item, given what earlier documents said of it. The key tests only save time."""
    if "account" in document or "event" in document:
        return mastodon.match_deletes(document, item, notes)
    if "noteTweet" in document or ("full_text" in document and "user" not in document):
        return x_archive.join_long_texts(document, item, notes)
    return item
