"""X's API v2: stream lines, pages as the API and twarc write them, and flattened posts."""

from typing import Any

from brandpulse.stream.formats.networks.base import Found, first_of, make_deletion
from brandpulse.stream.formats.networks.x import SOURCE, make_x_post
from brandpulse.stream.formats.values import Document, dig, objects, string
from brandpulse.stream.post import Notice

# X is renaming "tweet" to "post" in its fields, and both are in use.
_REFERENCES = ("referenced_tweets", "referenced_posts")
_VERSIONS = ("edit_history_tweet_ids", "edit_history_post_ids")
_NOTES = ("note_tweet", "note_post")
POST_KEYS = frozenset((*_REFERENCES, *_VERSIONS, *_NOTES, "public_metrics", "__twarc"))
_PAGE_KEYS = frozenset(("includes", "matching_rules", "__twarc"))
_EMPTY_PAGE_KEYS = _PAGE_KEYS | {"errors", "meta", "title", "detail", "type", "status"}


def read_page(page: Document) -> Found:
    """Join each post with its author and its original. The posts under `includes` are only context."""
    data = page["data"]
    if isinstance(data, dict) and "delete" in data:
        return [data]
    tweets = data if isinstance(data, list) else [data]
    is_marked = not _PAGE_KEYS.isdisjoint(page) or dig(page, "meta", "result_count") is not None
    if not is_marked and not any(map(_looks_like_post, objects(tweets))):
        return None
    users = _by_id(dig(page, "includes", "users"))
    originals = _by_id(first_of(page.get("includes"), "tweets", "posts"))
    return [_joined(tweet, page, users, originals) if isinstance(tweet, dict) else tweet for tweet in tweets]


def read_post(tweet: Document) -> Found:
    if "text" not in tweet and "username" in tweet:
        return Notice("user")
    if "text" not in tweet:
        return None
    references = {string(each.get("type")): each for each in objects(first_of(tweet, *_REFERENCES))}
    original = first_of(references, "retweeted", "reposted")
    author, metrics = tweet.get("author"), tweet.get("public_metrics")
    return make_x_post(
        tweet.get("id"),
        _text(tweet),
        tweet.get("created_at"),
        versions=first_of(tweet, *_VERSIONS),
        reposted_text=_text(original),
        received_at=dig(tweet, "__twarc", "retrieved_at"),
        author=dig(author, "username") or string(author) or first_of(tweet, "username", "author_id"),
        followers=dig(author, "public_metrics", "followers_count"),
        engagement=(
            dig(metrics, "like_count"),
            first_of(metrics, "retweet_count", "repost_count"),
            dig(metrics, "reply_count"),
        ),
        language=tweet.get("lang"),
        repost_of=dig(original, "id"),
        reply_to=dig(references, "replied_to", "id"),
        thread=tweet.get("conversation_id"),
    )


def read_empty_page(page: Document) -> Found:
    """A search with no results, or an error in place of a post."""
    has_failed = page.get("errors") or ("detail" in page and "type" in page)
    if "connection_issue" in page or (has_failed and page.keys() <= _EMPTY_PAGE_KEYS):
        return Notice("error")
    return Notice("empty page") if dig(page, "meta", "result_count") == 0 else None


def read_compliance(line: Document) -> Found:
    """A line of a batch compliance job's results."""
    return make_deletion(SOURCE, line["id"]) if line["action"] == "delete" else Notice("compliance")


def _looks_like_post(tweet: Document) -> bool:
    if "text" not in tweet:
        return False
    is_bare = tweet.keys() <= {"id", "text", "created_at", "lang"} and string(tweet.get("id")).isdigit()
    return is_bare or "author_id" in tweet or not POST_KEYS.isdisjoint(tweet)


def _by_id(listed: object) -> dict[str, Document]:
    return {str(each.get("id")): each for each in objects(listed)} if listed else {}


def _joined(
    tweet: Document, page: Document, users: dict[str, Document], originals: dict[str, Document]
) -> Document:
    references = objects(first_of(tweet, *_REFERENCES))
    return tweet | {
        "author": users.get(str(tweet.get("author_id"))) or tweet.get("author"),
        "referenced_tweets": [originals.get(str(each.get("id")), {}) | each for each in references],
        "__twarc": page.get("__twarc"),
    }


def _text(tweet: object) -> Any:
    return tweet and (dig(first_of(tweet, *_NOTES), "text") or dig(tweet, "text"))
