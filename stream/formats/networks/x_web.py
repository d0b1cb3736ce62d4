"""Posts as X's own web pages receive them, and as snscrape and twscrape rewrite those."""

from typing import Any

from brandpulse.stream.formats.networks.base import Found, first_of
from brandpulse.stream.formats.networks.x import make_x_post
from brandpulse.stream.formats.values import Document, dig, string
from brandpulse.stream.post import Notice


def read_graphql(result: Document) -> Found:
    tweet = _unwrapped(result)
    legacy = tweet.get("legacy")
    if not isinstance(legacy, dict):
        return Notice("unavailable") if string(result.get("__typename")).startswith("Tweet") else None
    user = dig(tweet, "core", "user_results", "result") or tweet.get("user")
    original = _unwrapped(dig(legacy, "retweeted_status_result", "result")) or legacy.get("retweeted_status")
    edits = tweet.get("edit_control")
    return make_x_post(
        tweet.get("rest_id") or legacy.get("id_str"),
        _text(tweet),
        legacy.get("created_at"),
        versions=dig(edits, "edit_tweet_ids") or dig(edits, "edit_control_initial", "edit_tweet_ids"),
        reposted_text=_text(original),
        # The handle moved from `legacy` to `core` in 2025.
        author=dig(user, "core", "screen_name") or first_of(dig(user, "legacy") or user, "screen_name"),
        followers=first_of(dig(user, "legacy") or user, "followers_count"),
        engagement=(legacy.get("favorite_count"), legacy.get("retweet_count"), legacy.get("reply_count")),
        language=legacy.get("lang"),
        repost_of=first_of(original, "rest_id", "id_str"),
        reply_to=legacy.get("in_reply_to_status_id_str"),
        thread=legacy.get("conversation_id_str"),
    )


def read_scraped(tweet: Document) -> Found:
    original, user = tweet.get("retweetedTweet"), tweet.get("user")
    return make_x_post(
        first_of(tweet, "id_str", "id"),
        first_of(tweet, "rawContent", "content"),
        tweet.get("date"),
        versions=dig(tweet, "editState", "editTweetIds"),
        reposted_text=first_of(original, "rawContent", "content"),
        author=dig(user, "username") or tweet.get("username"),
        followers=dig(user, "followersCount"),
        engagement=(tweet.get("likeCount"), tweet.get("retweetCount"), tweet.get("replyCount")),
        language=tweet.get("lang"),
        repost_of=first_of(original, "id_str", "id"),
        reply_to=first_of(tweet, "inReplyToTweetIdStr", "inReplyToTweetId"),
        thread=first_of(tweet, "conversationIdStr", "conversationId"),
    )


def _unwrapped(result: object) -> Document:
    """A post with limited replies or a warning label has one more layer."""
    inner = dig(result, "tweet")
    return inner if isinstance(inner, dict) else result if isinstance(result, dict) else {}


def _text(tweet: object) -> Any:
    note = dig(tweet, "note_tweet", "note_tweet_results", "result", "text")
    return note or first_of(dig(tweet, "legacy") or tweet, "full_text", "text")
