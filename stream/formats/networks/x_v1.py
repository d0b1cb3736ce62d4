"""X's API v1.1 with its stream notices, and the enterprise API's activities of the same years."""

from typing import Any

from brandpulse.stream.formats.networks.base import Found, first_of, make_deletion
from brandpulse.stream.formats.networks.x import SOURCE, make_x_post
from brandpulse.stream.formats.values import Document, dig, string
from brandpulse.stream.post import Notice

NOTICES = frozenset(
    (
        *("limit", "scrub_geo", "disconnect", "warning", "status_withheld", "user_withheld"),
        *(
            "friends",
            "friends_str",
            "control",
            "direct_message",
            "user_delete",
            "user_protect",
            "user_suspend",
        ),
    )
)


def read_post(tweet: Document) -> Found:
    user, original = tweet.get("user"), tweet.get("retweeted_status")
    if isinstance(user, str):
        return None
    return make_x_post(
        _id(tweet),
        _text(tweet),
        tweet.get("created_at"),
        versions=dig(tweet, "edit_history", "edit_tweet_ids") or _archived_versions(tweet.get("edit_info")),
        reposted_text=_text(original),
        received_at=tweet.get("timestamp_ms"),
        author=dig(user, "screen_name"),
        followers=dig(user, "followers_count"),
        engagement=(tweet.get("favorite_count"), tweet.get("retweet_count"), tweet.get("reply_count")),
        language=tweet.get("lang"),
        repost_of=_id(original),
        reply_to=first_of(tweet, "in_reply_to_status_id_str", "in_reply_to_status_id"),
        thread=tweet.get("conversation_id_str"),
    )


def read_activity(activity: Document) -> Found:
    original = activity.get("object") if activity["verb"] == "share" else None
    return make_x_post(
        _activity_id(activity),
        _body(activity),
        activity["postedTime"],
        reposted_text=_body(original),
        author=dig(activity, "actor", "preferredUsername"),
        followers=dig(activity, "actor", "followersCount"),
        engagement=(activity.get("favoritesCount"), activity.get("retweetCount")),
        language=activity.get("twitter_lang"),
        repost_of=_activity_id(original),
        reply_to=dig(activity, "inReplyTo", "link"),
    )


def read_deletion(notice: Document) -> Found:
    status = first_of(notice["delete"], "status", "tweet")
    if status is None:
        return Notice("delete") if isinstance(notice["delete"], dict) else None
    return make_deletion(SOURCE, _id(status))


def read_notice(notice: Document) -> Found:
    return Notice(next(iter(notice))) if len(notice) == 1 else None


def _id(tweet: object) -> Any:
    # Tools that hold numbers as floats spoil `id` and leave `id_str` alone.
    return first_of(tweet, "id_str", "id")


def _text(tweet: object) -> Any:
    return (
        dig(tweet, "note_tweet", "text")
        or dig(tweet, "extended_tweet", "full_text")
        or first_of(tweet, "full_text", "text")
    )


def _archived_versions(info: object) -> Any:
    return dig(info, "initial", "editTweetIds") or dig(info, "edit", "editControlInitial", "editTweetIds")


def _activity_id(activity: object) -> str:
    return string(dig(activity, "id")).rpartition(":")[2]


def _body(activity: object) -> Any:
    return dig(activity, "long_object", "body") or dig(activity, "body")
